// The page is a fixed template with data elements put into it. Each program has
// two of them, and one more describes the project. The scripts parse an element
// only when the reader opens its program, and a function's line of details only
// when the reader opens that function.

#include "utils/hotweave/report/Page.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/report/ProgramData.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Template =
#include "PageTemplate.inc"
    ;
static constexpr StringLiteral DataMark = "<!-- data -->";

/// Escapes every `<`, so that no name can end the element or open a comment.
static void writeLine(const json::Value &Data, raw_ostream &Out) {
  std::string Text;
  raw_string_ostream(Text) << Data;
  interleave(split(Text, '<'), Out, "\\u003c");
  Out << '\n';
}

static void writeElement(const Twine &Id, const json::Value &Data,
                         raw_ostream &Out) {
  Out << "<script id=\"" << Id << R"(" type="application/json">)";
  writeLine(Data, Out);
  Out << "</script>";
}

static Error writeProgram(size_t Number, const ReportInputs &Inputs,
                          raw_ostream &Out) {
  Expected<Profile> Bound =
      readBoundProfile(Inputs.ProfilePath, Inputs.BaselinePath);
  if (!Bound)
    return Bound.takeError();
  Expected<Comparison> Facts = compareBuilds(*Bound, Inputs);
  if (!Facts)
    return Facts.takeError();
  Out << "<script id=\"details-" << Number << R"(" type="text/plain">)";
  json::Value Overview = describeProgram(
      *Facts, [&](const json::Value &Detail) { writeLine(Detail, Out); });
  Out << "</script>";
  writeElement("overview-" + Twine(Number), Overview, Out);
  return Error::success();
}

/// Sets \p Key in \p Row to the sizes of a binary, unless \p Path is empty.
static Error addSizes(json::Object &Row, StringRef Key, StringRef Path) {
  if (Path.empty())
    return Error::success();
  Expected<std::unique_ptr<Binary>> File = Binary::open(Path);
  if (!File)
    return File.takeError();
  // The files' own sizes would flatter the result, since a baseline keeps
  // relocations that the optimised build has no need for.
  uint64_t Code = 0, Loaded = 0;
  for (object::SectionRef Section : (*File)->codeObject().sections())
    if (Section.isText())
      Code += Section.getSize();
  for (const Segment &Part : (*File)->segments())
    Loaded += Part.Size;
  Row[Key] = json::Object{{"code", Code}, {"loaded", Loaded}};
  return Error::success();
}

static Expected<json::Value> projectOf(ArrayRef<ReportedProgram> Programs,
                                       std::optional<MeasuredSpeed> Speed) {
  json::Array Rows;
  for (const ReportedProgram &Each : Programs) {
    json::Object Row{{"name", jsonText(Each.Name)},
                     {"result", jsonText(Each.Result)},
                     {"hasProfile", !Each.Inputs.ProfilePath.empty()}};
    if (!Each.Inputs.AreWorkFiles)
      Row["baseline"] = jsonText(Each.PlainPath);
    if (Error Cause = addSizes(Row, "before", Each.PlainPath))
      return Cause;
    if (Error Cause = addSizes(Row, "after", Each.Inputs.OptimizedPath))
      return Cause;
    Rows.push_back(std::move(Row));
  }
  json::Object Project{{"programs", std::move(Rows)}};
  if (Speed)
    Project["speed"] = json::Object{{"median", Speed->Gain.Median},
                                    {"low", Speed->Gain.Low},
                                    {"high", Speed->Gain.High},
                                    {"rounds", Speed->Rounds}};
  return Project;
}

Error writePage(StringRef Path, ArrayRef<ReportedProgram> Programs,
                std::optional<MeasuredSpeed> Speed) {
  Expected<json::Value> Project = projectOf(Programs, Speed);
  if (!Project)
    return Project.takeError();
  return writeOutput(Path, [&](raw_ostream &Out) -> Error {
    auto [Head, Tail] = Template.split(DataMark);
    Out << Head;
    writeElement("project", *Project, Out);
    for (auto [Number, Each] : enumerate(Programs))
      if (!Each.Inputs.ProfilePath.empty())
        if (Error Cause = writeProgram(Number, Each.Inputs, Out))
          return Cause;
    Out << Tail;
    return Error::success();
  });
}

bool isPage(StringRef Path) {
  constexpr size_t HeadBytes = 1024;
  auto Contents = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!Contents)
    return false;
  StringRef Head = (*Contents)->getBuffer().take_front(HeadBytes);
  return Head.contains("<title>Hotweave report</title>");
}

} // namespace hotweave
