// The parser is fed whole lines only, so no value it gives was cut short.

#include "profile/formats/yaml/YamlStream.h"
#include "profile/formats/yaml/PlainEntry.h"
#include "profile/formats/yaml/Yaml.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral FunctionsLine = "functions:";

std::string YamlNode::toText() const {
  auto IsSafe = [](char C) {
    return isAlnum(C) || StringRef("_.+-~").contains(C);
  };
  if (Kind == Plain && Text.empty())
    return "null";
  if (Kind == Plain && Text != "-" && all_of(Text, IsSafe))
    return Text.str();
  if (isScalar())
    return quoteYaml(Text);

  constexpr size_t ItemsPerLine = 16;
  std::string Flow = Kind == Mapping ? "{" : "[";
  size_t Count = 0;
  for (const YamlNode *Child = firstChild(); Child != next();
       Child = Child->next(), ++Count) {
    if (Kind == Mapping && Count % 2 == 1)
      Flow += ':';
    else if (Count != 0)
      Flow += Count % ItemsPerLine ? "," : ",\n           ";
    Flow += ' ' + Child->toText();
  }
  return Flow + (Kind == Mapping ? " }" : " ]");
}

YamlStream::YamlStream(LineReader &Lines) : Lines(Lines) { start(); }

YamlStream::~YamlStream() {
  yaml_event_delete(&Event);
  yaml_parser_delete(&Parser);
}

void YamlStream::start() {
  if (!yaml_parser_initialize(&Parser))
    report_bad_alloc_error("no memory for libyaml");
  yaml_parser_set_encoding(&Parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input(&Parser, supply, this);
}

bool YamlStream::pullLine() {
  Lines.limitUselessLines(UsefulLine + 1);
  AtEnd = AtEnd || !Lines.next(Line);
  if (AtEnd || Lines.isTerminated())
    return !AtEnd;
  if (Line == "...") {
    Lines.vouchForLine();
  } else if (!Line.ends_with("]")) {
    Lines.skip("its last line may be incomplete");
    AtEnd = true;
  }
  return !AtEnd;
}

int YamlStream::supply(void *Self, unsigned char *Space, size_t Size,
                       size_t *Given) {
  YamlStream &S = *static_cast<YamlStream *>(Self);
  if (S.Sent == S.Queue.size()) {
    uint64_t Before = S.Lines.lineNumber();
    uint64_t Skipped = S.Lines.damage().skipped();
    *Given = 0;
    if (!S.pullLine())
      return 1;
    // Reading on past a lost line would give its blocks to another function.
    if (S.Lines.damage().skipped() != Skipped)
      return 0;
    S.Queue.assign(S.Lines.lineNumber() - Before - 1, '\n');
    S.Queue += S.Line;
    // libyaml looks four bytes ahead; see readPlainEntries.
    S.Queue += S.Line == FunctionsLine ? "    \n" : "\n";
    S.Sent = 0;
  }
  *Given = S.Queue.copy(reinterpret_cast<char *>(Space), Size, S.Sent);
  S.Sent += *Given;
  return 1;
}

bool YamlStream::advance() {
  yaml_event_delete(&Event);
  if (yaml_parser_parse(&Parser, &Event)) {
    UsefulLine = Lines.lineNumber();
    return true;
  }
  if (Parser.error == YAML_MEMORY_ERROR)
    report_bad_alloc_error("no memory for libyaml");
  Problem = Parser.problem ? Parser.problem : "no cause given";
  ProblemLine = Lines.lineNumber();
  if (Parser.error != YAML_READER_ERROR)
    ProblemLine = std::min(ProblemLine, Parser.problem_mark.line + FirstLine);
  return false;
}

bool YamlStream::reject(const Twine &Cause) {
  Problem = Cause.str();
  ProblemLine = line();
  return false;
}

bool YamlStream::readNode(unsigned Depth) {
  size_t Index = Nodes.size();
  Nodes.emplace_back().Line = line();
  if (Event.type == YAML_SCALAR_EVENT) {
    const auto &Scalar = Event.data.scalar;
    StringRef Text(reinterpret_cast<char *>(Scalar.value), Scalar.length);
    Nodes[Index].Text = Text.copy(Texts);
    if (Scalar.style != YAML_PLAIN_SCALAR_STYLE)
      Nodes[Index].Kind = YamlNode::Quoted;
    return true;
  }
  if (Event.type == YAML_ALIAS_EVENT)
    return reject("aliases are not supported");
  if (Depth == MaxYamlNesting) {
    TooDeep = true;
    return reject("nested deeper than the limit of " + Twine(MaxYamlNesting));
  }

  bool IsMapping = Event.type == YAML_MAPPING_START_EVENT;
  Nodes[Index].Kind = IsMapping ? YamlNode::Mapping : YamlNode::Sequence;
  for (bool IsKey = IsMapping; advance(); IsKey = IsMapping && !IsKey) {
    if (Event.type == YAML_MAPPING_END_EVENT ||
        Event.type == YAML_SEQUENCE_END_EVENT) {
      Nodes[Index].Descendants = Nodes.size() - Index - 1;
      return true;
    }
    if (IsKey && Event.type != YAML_SCALAR_EVENT)
      return reject("a key must be a scalar");
    if (!readNode(Depth + 1))
      return false;
  }
  return false;
}

const YamlNode *YamlStream::readValue() {
  Nodes.clear();
  Texts.Reset();
  ValueLine = line();
  if (!readNode(0))
    return nullptr;
  ValueLine = UINT64_MAX;
  return Nodes.data();
}

void YamlStream::readPlainEntries(function_ref<void(const YamlNode &)> Take) {
  // The fast path may consume lines only if libyaml has buffered none of them.
  if (AtEnd || line() != Lines.lineNumber() || Line != FunctionsLine ||
      Parser.flow_level != 0)
    return;
  Line = "";
  constexpr size_t UsualWindow = size_t(1) << 15;
  for (size_t Window = UsualWindow; Window <= MaxLineLength; Window *= 2) {
    StringRef Text = Lines.ahead(Window).take_front(Window);
    if (auto Entry = parsePlainEntry(Text, Lines.lineNumber() + 1, Nodes)) {
      Take(Nodes.front());
      Lines.pass(*Entry);
      UsefulLine = Lines.lineNumber();
      FirstLine += Entry->Lines;
      Window = UsualWindow / 2;
    } else if (Text.size() < Window || !Text.starts_with(EntryOpening)) {
      return;
    }
  }
}

/// Panic-mode recovery: skips to the next line that starts a function or a
/// section, and gives it to a new parser.
bool YamlStream::restart() {
  for (bool HasLine = !AtEnd; HasLine; HasLine = pullLine()) {
    bool IsFunction = Line.ltrim().starts_with("- name:");
    bool IsTop = Line == "---" || Line.starts_with("header:") ||
                 Line.starts_with("pseudo_probe_desc:");
    if ((!IsFunction && !IsTop) || Lines.lineNumber() == RestartLine)
      continue;
    RestartLine = Lines.lineNumber();
    FirstLine = IsFunction ? RestartLine - 1 : RestartLine;
    Queue = ((IsFunction ? "functions:\n" : "") + Line + "\n").str();
    Sent = 0;
    yaml_parser_delete(&Parser);
    start();
    return true;
  }
  return false;
}

bool YamlStream::recover() {
  if (TooDeep)
    return false;
  uint64_t First = std::min(ProblemLine, std::exchange(ValueLine, UINT64_MAX));
  bool Restarted = restart();
  uint64_t Last = std::max(First, Lines.lineNumber() - Restarted);
  Lines.damage().skip(ProblemLine, "invalid YAML (" + Problem + "); lines " +
                                       Twine(First) + " to " + Twine(Last) +
                                       " are left out");
  return Restarted;
}

Error YamlStream::takeError() {
  if (TooDeep)
    return failure(Lines.damage().describe(ProblemLine, Problem));
  return Lines.takeError();
}

} // namespace hotweave
