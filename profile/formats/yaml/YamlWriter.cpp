// Writes YAML laid out as BOLT lays it out, for tools that read it by line.

#include "profile/formats/yaml/Yaml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace hotweave {

std::string quoteYaml(StringRef Text) {
  auto IsWordPart = [](char C) {
    return isAlnum(C) || StringRef("_.-").contains(C);
  };
  if (!Text.empty() && (isAlpha(Text[0]) || Text[0] == '_') &&
      all_of(Text, IsWordPart) && !yaml::parseBool(Text) &&
      !Text.equals_insensitive("null"))
    return Text.str();
  if (all_of(Text, isPrint) && !Text.contains('\''))
    return ("'" + Text + "'").str();
  return '"' + yaml::escape(Text) + '"';
}

namespace {

class ProfileWriter {
public:
  explicit ProfileWriter(raw_ostream &Out) : Out(Out) {}

  void write(const YamlProfile &Whole) {
    Out << "---\nheader:\n";
    write(Whole.Header);
    Out << "functions:\n";
    for (const YamlFunction &Function : Whole.Functions)
      write(Function);
    writeExtra(0, Whole.Extra);
    Out << "...\n";
  }

private:
  raw_ostream &key(unsigned Indent, StringRef Name) {
    constexpr size_t Width = 15;
    Out.indent(Indent) << Name << ": ";
    return Out.indent(Width - std::min(Width, Name.ltrim("- ").size()));
  }

  static std::string hex(uint64_t Value) { return "0x" + utohexstr(Value); }

  void writeUnlessZero(unsigned Indent, StringRef Name, uint64_t Value) {
    if (Value != 0)
      key(Indent, Name) << Value << '\n';
  }

  void writeExtra(unsigned Indent, const ExtraKeys &Extra) {
    for (const auto &[Name, Value] : Extra) {
      std::string Quoted = quoteYaml(Name);
      key(Indent, Quoted) << Value << '\n';
    }
  }

  void write(const YamlHeader &Header) {
    SmallVector<StringRef> Flags;
    if (Header.HasBranches)
      Flags.push_back("lbr");
    if (Header.HasSamples)
      Flags.push_back("sample");
    if (Header.HasMemoryEvents)
      Flags.push_back("memevent");
    key(2, "profile-version") << "1\n";
    key(2, "binary-name") << quoteYaml(Header.BinaryName) << '\n';
    key(2, "binary-build-id")
        << quoteYaml(Header.BuildId.empty() ? "<unknown>" : Header.BuildId)
        << '\n';
    key(2, "profile-flags") << "[ " << join(Flags, ", ") << " ]\n";
    key(2, "profile-origin") << quoteYaml(join(Header.Origins, "; ")) << '\n';
    // BOLT's own writer puts commas here, which its reader refuses.
    key(2, "profile-events") << quoteYaml(join(Header.Events, " ")) << '\n';
    key(2, "dfs-order") << toStringRef(Header.DepthFirstOrder) << '\n';
    key(2, "hash-func") << Header.HashFunction << '\n';
    writeExtra(2, Header.Extra);
  }

  void write(const YamlFunction &Function) {
    key(2, "- name") << quoteYaml(Function.Name) << '\n';
    key(4, "fid") << Function.Id << '\n';
    key(4, "hash") << hex(Function.Hash) << '\n';
    key(4, "exec") << Function.Executions << '\n';
    writeUnlessZero(4, "extern", Function.ExternalEntries);
    key(4, "nblocks") << Function.BlockCount << '\n';
    if (!Function.Blocks.empty())
      Out << "    blocks:\n";
    for (const YamlBlock &Block : Function.Blocks)
      write(Block);
    writeExtra(4, Function.Extra);
  }

  void write(const YamlBlock &Block) {
    key(6, "- bid") << Block.Id << '\n';
    key(8, "insns") << Block.Instructions << '\n';
    if (Block.Hash != 0)
      key(8, "hash") << hex(Block.Hash) << '\n';
    writeUnlessZero(8, "exec", Block.Executions);
    writeUnlessZero(8, "events", Block.Events);
    writeList("calls", Block.Calls);
    writeList("succ", Block.Successors);
    writeExtra(8, Block.Extra);
  }

  void writeTarget(const YamlCall &Site) {
    Out << "off: " << hex(Site.Offset) << ", fid: " << Site.Callee;
    if (Site.Entry != 0)
      Out << ", disc: " << Site.Entry;
  }
  void writeTarget(const YamlEdge &Edge) { Out << "bid: " << Edge.Target; }

  template <class Item>
  void writeList(StringRef Name, const std::vector<Item> &Items) {
    constexpr size_t ItemsPerLine = 4;
    if (Items.empty())
      return;
    key(8, Name) << "[ ";
    for (size_t I = 0; I < Items.size(); ++I) {
      if (I != 0)
        Out << (I % ItemsPerLine ? ", " : ",\n                           ");
      Out << "{ ";
      writeTarget(Items[I]);
      Out << ", cnt: " << Items[I].Count;
      if (Items[I].Mispredictions != 0)
        Out << ", mis: " << Items[I].Mispredictions;
      for (const auto &[Key, Value] : Items[I].Extra)
        Out << ", " << quoteYaml(Key) << ": " << Value;
      Out << " }";
    }
    Out << " ]\n";
  }

  raw_ostream &Out;
};

} // namespace

void writeYaml(const YamlProfile &Whole, raw_ostream &Out) {
  ProfileWriter(Out).write(Whole);
}

} // namespace hotweave
