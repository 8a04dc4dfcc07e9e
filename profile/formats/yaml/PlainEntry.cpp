// The subset: block mappings, block lists of mappings, flow collections, words
// and single-quoted ASCII. No comments, blank lines, tabs, escapes or tags.

#include "profile/formats/yaml/PlainEntry.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

bool isWordPart(char C, bool IsFirst) {
  return isAlnum(C) || C == '_' || C == '.' || C == '/' || C == '^' ||
         (!IsFirst && C == '-');
}

/// Each method returns false to give up.
class EntryParser {
public:
  EntryParser(StringRef Text, uint64_t Line, std::vector<YamlNode> &Nodes)
      : Rest(Text), Line(Line), Nodes(Nodes) {}

  std::optional<LineSpan> run() {
    LineSpan Start{Rest.size(), Line};
    if (!Rest.consume_front(EntryOpening) || !blockMapping(EntryOpening.size()))
      return std::nullopt;
    bool HasEnded = Rest.starts_with(EntryOpening) || Rest.starts_with("...") ||
                    Rest.starts_with("pseudo_probe_desc:");
    if (!HasEnded)
      return std::nullopt;
    return LineSpan{Start.Bytes - Rest.size(), Line - Start.Lines};
  }

private:
  bool take(char Wanted) {
    if (!Rest.starts_with(Wanted))
      return false;
    Rest = Rest.drop_front();
    return true;
  }

  size_t countSpaces() const {
    size_t Size = 0;
    while (Size < Rest.size() && Rest[Size] == ' ')
      ++Size;
    return Size;
  }

  bool endLine() {
    Rest = Rest.drop_front(countSpaces());
    if (!take('\n') && !Rest.consume_front("\r\n"))
      return false;
    ++Line;
    return true;
  }

  /// Between the parts of a flow collection, whose further lines are indented.
  bool skipGap() {
    if (!endLine())
      return true;
    size_t Indent = countSpaces();
    Rest = Rest.drop_front(Indent);
    return Indent != 0;
  }

  bool word() {
    size_t Size = 0;
    while (Size < Rest.size() && isWordPart(Rest[Size], Size == 0))
      ++Size;
    Nodes.push_back({YamlNode::Plain, Rest.take_front(Size), Line});
    Rest = Rest.drop_front(Size);
    return Size != 0;
  }

  bool key() {
    constexpr size_t LongestKey = 64;
    return word() && Nodes.back().Text.size() <= LongestKey && take(':') &&
           !Rest.empty() && isSpace(Rest.front());
  }

  bool quoted() {
    StringRef Text = Rest.take_front(Rest.find('\''));
    Nodes.push_back({YamlNode::Quoted, Text, Line});
    Rest = Rest.drop_front(Text.size());
    return all_of(Text, isPrint) && take('\'');
  }

  template <class Parser> bool nest(YamlNode::Shape Kind, Parser Children) {
    size_t Index = Nodes.size();
    Nodes.push_back({Kind, "", Line});
    if (++Depth == MaxYamlNesting || !Children())
      return false;
    --Depth;
    Nodes[Index].Descendants = Nodes.size() - Index - 1;
    return true;
  }

  bool flowItems(bool HasKeys, char Closer) {
    if (!skipGap())
      return false;
    if (take(Closer))
      return true;
    while ((!HasKeys || (key() && skipGap())) && flowValue() && skipGap()) {
      if (take(Closer))
        return true;
      if (!take(',') || !skipGap())
        break;
    }
    return false;
  }

  bool flowValue() {
    if (take('['))
      return nest(YamlNode::Sequence, [&] { return flowItems(false, ']'); });
    if (take('{'))
      return nest(YamlNode::Mapping, [&] { return flowItems(true, '}'); });
    return take('\'') ? quoted() : word();
  }

  /// This and blockList stop at the start of a line that is not theirs.
  bool blockMapping(size_t Indent) {
    return nest(YamlNode::Mapping, [&] {
      while (key() &&
             (endLine() ? blockList(Indent) : flowValue() && endLine())) {
        if (countSpaces() != Indent)
          return true;
        Rest = Rest.drop_front(Indent);
      }
      return false;
    });
  }

  bool blockList(size_t ParentIndent) {
    size_t Indent = countSpaces();
    return Indent > ParentIndent && nest(YamlNode::Sequence, [&] {
             while (countSpaces() == Indent) {
               Rest = Rest.drop_front(Indent);
               if (!take('-') || !take(' ') || !blockMapping(Indent + 2))
                 return false;
             }
             return true;
           });
  }

  StringRef Rest;
  uint64_t Line;
  unsigned Depth = 0;
  std::vector<YamlNode> &Nodes;
};

} // namespace

std::optional<LineSpan> parsePlainEntry(StringRef Text, uint64_t Line,
                                        std::vector<YamlNode> &Nodes) {
  Nodes.clear();
  return EntryParser(Text, Line, Nodes).run();
}

} // namespace hotweave
