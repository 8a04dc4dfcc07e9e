#include "passes/cache/DecisionLog.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Cursor.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/EndianStream.h"
#include <map>

using namespace llvm;

namespace hotweave {

/// Maps each MatchLabel in a cached object's notes to the new profile's label.
using Relabelling = std::map<MatchLabel, MatchLabel>;

static void writeNumbers(std::initializer_list<uint64_t> Values,
                         raw_ostream &Out) {
  for (uint64_t Value : Values)
    encodeULEB128(Value, Out);
}

static void write(const ModuleFacts &Module, raw_ostream &Out) {
  writeBlob(Module.Source, Out);
  writeNumbers({Module.Symbols.size()}, Out);
  for (StringRef Symbol : Module.Symbols)
    writeBlob(Symbol, Out);
}

static ModuleFacts readModule(Cursor &In) {
  ModuleFacts Module{In.blob().str()};
  Module.Symbols.resize(In.count(/*ItemBytes=*/1));
  for (std::string &Symbol : Module.Symbols)
    Symbol = In.blob();
  return Module;
}

/// The structured bindings are deliberate: if someone adds a field to either
/// struct and does not write it here, this stops compiling.
static void write(const FunctionFacts &Function, raw_ostream &Out) {
  const auto &[Symbol, Present, Obstacle, Limits, HasOwnSection, IsGuided,
               IsHotByGuide] = Function;
  const auto &[Split, Pinned] = Limits;
  writeBlob(Symbol, Out);
  writeNumbers({Obstacle ? uint64_t(*Obstacle) + 1 : 0, HasOwnSection, IsGuided,
                IsHotByGuide, Split},
               Out);
  writeBlob(std::string(Pinned.begin(), Pinned.end()), Out);
}

static FunctionFacts readFunction(Cursor &In, FunctionProfile Present) {
  FunctionFacts Function{In.blob().str(), std::move(Present)};
  if (uint64_t Obstacle = In.number())
    Function.Obstacle = Outcome(Obstacle - 1);
  Function.HasOwnSection = In.number();
  Function.IsGuided = In.number();
  Function.IsHotByGuide = In.number();
  Function.Limits.Split = In.number();
  StringRef Pinned = In.blob();
  Function.Limits.Pinned.assign(Pinned.begin(), Pinned.end());
  return Function;
}

DecisionLog::DecisionLog(const ModuleFacts &Module) {
  raw_string_ostream Out(Bytes);
  write(Module, Out);
}

void DecisionLog::add(const FunctionFacts &Function, const Decision &Made) {
  raw_string_ostream Out(Bytes);
  write(Function, Out);
  writeNumbers({Made.codeHash(), uint64_t(Made.Label.Result),
                Made.Label.ProfileName, Made.Label.ProfileCounts},
               Out);
  Graphs.Functions.push_back(Function.Present);
  IsPlain &= Made.Label.ProfileName == 0;
}

std::string DecisionLog::encode() const {
  std::string Whole;
  raw_string_ostream Out(Whole);
  writeBlob(Bytes, Out);
  writeHwp(Graphs, Out);
  return Whole;
}

static std::optional<Relabelling> askAgain(StringRef Log,
                                           const HwpReader *Reader,
                                           const DecisionSettings &Settings) {
  Cursor Whole(Log);
  Cursor In(Whole.blob());
  auto Graphs =
      expectedToStdOptional(HwpReader::open(MemoryBuffer::getMemBuffer(
          Whole.rest(), "decision log", /*RequiresNullTerminator=*/false)));
  if (!Graphs)
    return std::nullopt;
  Decider ForModule(Reader, Settings, readModule(In));
  Relabelling Labels;
  for (size_t Position = 0; !In.atEnd(); ++Position) {
    auto Present = expectedToStdOptional((*Graphs)->read(Position));
    if (!Present)
      return std::nullopt;
    auto Made = expectedToStdOptional(
        ForModule.decide(readFunction(In, std::move(*Present))));
    if (!Made || Made->codeHash() != In.number())
      return std::nullopt;
    MatchLabel Old{Outcome(In.number()), In.number(), In.number()};
    // relabelNotes() finds a note's new label by its old one. So two functions
    // that had the same label must get the same new one.
    const MatchLabel &New = Labels.emplace(Old, Made->Label).first->second;
    if (!(New == Made->Label))
      return std::nullopt;
  }
  if (In.failed())
    return std::nullopt;
  return Labels;
}

static std::optional<std::string> relabelNotes(StringRef Section,
                                               const Relabelling &Labels) {
  auto Notes = expectedToStdOptional(readNotes(Section));
  if (!Notes)
    return std::nullopt;
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  for (const PackedNote &Packed : *Notes) {
    FunctionNote Note = Packed.unpack();
    auto New = Labels.find({Note.Result, Note.ProfileName, Note.ProfileCounts});
    if (New == Labels.end())
      return std::nullopt;
    std::tie(Note.Result, Note.ProfileName, Note.ProfileCounts) =
        New->second.key();
    support::endian::write(Out, Note.Address, endianness::little);
    writeNote(Note, Out);
  }
  if (Bytes.size() != Section.size())
    return std::nullopt;
  return Bytes;
}

static std::optional<std::string> relabel(StringRef Object,
                                          const Relabelling &Labels) {
  std::string Bytes = Object.str();
  if (all_of(Labels,
             [](const auto &Pair) { return Pair.first == Pair.second; }))
    return Bytes;
  auto File = expectedToStdOptional(
      object::ObjectFile::createELFObjectFile({Bytes, "cached object"}));
  if (!File)
    return std::nullopt;
  for (object::SectionRef Section : (*File)->sections()) {
    if (expectedToStdOptional(Section.getName()) != NoteSection)
      continue;
    auto Old = expectedToStdOptional(Section.getContents());
    auto New = Old ? relabelNotes(*Old, Labels) : std::nullopt;
    if (!New)
      return std::nullopt;
    copy(*New, Bytes.begin() + (Old->data() - Bytes.data()));
  }
  return Bytes;
}

std::optional<std::string> replayDecisions(StringRef Log, StringRef Object,
                                           const HwpReader *Reader,
                                           const DecisionSettings &Settings) {
  std::optional<Relabelling> Labels = askAgain(Log, Reader, Settings);
  return Labels ? relabel(Object, *Labels) : std::nullopt;
}

} // namespace hotweave
