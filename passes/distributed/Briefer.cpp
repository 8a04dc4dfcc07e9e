#include "passes/distributed/Briefer.h"
#include "layout/guide/GuideParts.h"
#include "passes/distributed/IndexFile.h"
#include "passes/distributed/ProfileParts.h"
#include "passes/host/InParallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/ModuleSummaryIndex.h"
#include "llvm/Object/IRObjectFile.h"

using namespace llvm;

namespace hotweave {
namespace {

using Guid = GlobalValue::GUID;

/// What a module's own summary says. Unlike a job's index, it has names, and
/// it lists every symbol that a definition uses.
struct ModuleOutline {
  struct Definition {
    std::string Name;
    bool IsFunction;
    std::vector<Guid> Uses;
  };

  std::string Source;
  DenseMap<Guid, Definition> Definitions;
  std::vector<Guid> Declarations;
};

/// A definition that a job's index lists, as the thin link has resolved it.
struct IndexEntry {
  Guid Symbol;
  /// Null if no job reads that module.
  const ModuleOutline *Home;
  uint32_t Instructions;
  bool IsLocalToOutput, IsEmitted;
};

class Briefer {
public:
  Briefer(const LinkKnowledge &Link, ThinLinkFiles &Files)
      : Link(Link), Files(Files) {}

  Error readModules();
  Error readIndexes();
  Error prepareParts();
  Error brief(size_t Position);

private:
  Expected<std::vector<IndexEntry>> readIndex(const std::string &Path) const;
  std::vector<Guid> localSymbols(const ModuleOutline &Own,
                                 ArrayRef<IndexEntry> Entries) const;
  void addParts(const ModuleOutline &Own, ArrayRef<IndexEntry> Entries,
                Brief &Told) const;

  const LinkKnowledge &Link;
  ThinLinkFiles &Files;
  StringMap<ModuleOutline> Outlines;
  /// The jobs' indexes come first, in their order.
  std::vector<std::vector<IndexEntry>> Indexes;
  /// Whether all definitions of a symbol are `dso_local`.
  DenseMap<Guid, bool> IsLocalToOutput;
  std::optional<GuideParts> Guide;
  std::optional<ProfileParts> Layout;
};

} // namespace

static Error readOutline(MemoryBufferRef Bytes, ModuleOutline &Outline) {
  auto File = object::readIRSymtab(Bytes);
  if (!File)
    return File.takeError();
  Outline.Source = File->TheReader.getSourceFileName();
  auto Summary = File->Mods.front().getSummary();
  if (!Summary)
    return Summary.takeError();
  for (const auto &Entry : **Summary) {
    ValueInfo Symbol = (*Summary)->getValueInfo(Entry);
    if (Symbol.getSummaryList().empty()) {
      Outline.Declarations.push_back(Symbol.getGUID());
      continue;
    }
    const GlobalValueSummary *Body =
        Symbol.getSummaryList().front()->getBaseObject();
    const auto *Function = dyn_cast<FunctionSummary>(Body);
    ModuleOutline::Definition &Added = Outline.Definitions[Symbol.getGUID()];
    Added = {Symbol.name().str(), Function != nullptr};
    for (const ValueInfo &Used : Body->refs())
      Added.Uses.push_back(Used.getGUID());
    if (Function)
      for (const ValueInfo &Callee : make_first_range(Function->calls()))
        Added.Uses.push_back(Callee.getGUID());
  }
  return Error::success();
}

Error Briefer::readModules() {
  SmallVector<StringRef> Paths(Files.Modules.keys());
  for (StringRef Path : Paths)
    Outlines.try_emplace(Path);
  return inParallel(Paths.size(), [&](size_t Position) -> Error {
    StringRef Path = Paths[Position];
    if (Error Cause =
            readOutline(Files.Modules.at(Path), Outlines.find(Path)->second))
      return createFileError(Path, std::move(Cause));
    return Error::success();
  });
}

Expected<std::vector<IndexEntry>>
Briefer::readIndex(const std::string &Path) const {
  auto Index = getModuleSummaryIndexForFile(Path);
  if (!Index)
    return createFileError(Path, Index.takeError());
  std::vector<IndexEntry> Entries;
  for (const auto &[Symbol, Info] : **Index)
    for (const auto &Each : Info.getSummaryList()) {
      auto Home = Outlines.find(Each->modulePath());
      const auto *Function = dyn_cast<FunctionSummary>(Each.get());
      bool IsLive = (*Index)->isGlobalValueLive(Each.get());
      Entries.push_back(
          {Symbol, Home == Outlines.end() ? nullptr : &Home->second,
           Function && IsLive ? Function->instCount() : 0, Each->isDSOLocal(),
           IsLive &&
               !GlobalValue::isAvailableExternallyLinkage(Each->linkage())});
    }
  return Entries;
}

Error Briefer::readIndexes() {
  Words Paths;
  for (const BriefedJob &Job : Files.Jobs)
    Paths.push_back(Job.IndexPath);
  append_range(Paths, Files.OtherIndexes);
  Indexes.resize(Paths.size());
  if (Error Cause = inParallel(Paths.size(), [&](size_t Position) {
        return readIndex(Paths[Position]).moveInto(Indexes[Position]);
      }))
    return Cause;
  for (const std::vector<IndexEntry> &Entries : Indexes)
    for (const IndexEntry &Each : Entries)
      IsLocalToOutput.try_emplace(Each.Symbol, true).first->second &=
          Each.IsLocalToOutput;
  return Error::success();
}

Error Briefer::prepareParts() {
  Expected<const HwpReader *> Reader = Link.Shared.profileOrFailure();
  if (!Reader)
    return Reader.takeError();
  if (const GuideCounts *Whole = Link.Shared.guideIfUsable())
    Guide.emplace(*Whole);
  if (!*Reader)
    return Error::success();
  Expected<Profile> Whole = (*Reader)->readAll();
  if (!Whole)
    return Whole.takeError();
  Layout.emplace(std::move(*Whole));
  return Error::success();
}

static const ModuleOutline::Definition *definitionOf(const IndexEntry &Entry) {
  if (!Entry.Home)
    return nullptr;
  auto Found = Entry.Home->Definitions.find(Entry.Symbol);
  return Found == Entry.Home->Definitions.end() ? nullptr : &Found->second;
}

std::vector<Guid> Briefer::localSymbols(const ModuleOutline &Own,
                                        ArrayRef<IndexEntry> Entries) const {
  std::vector<Guid> Symbols = Own.Declarations;
  for (const IndexEntry &Each : Entries)
    if (const auto *Imported = Each.Home == &Own ? nullptr : definitionOf(Each))
      append_range(Symbols, Imported->Uses);
  // LLVM has the index's word on the module's own definitions.
  erase_if(Symbols, [&](Guid Symbol) {
    return !IsLocalToOutput.lookup(Symbol) || Own.Definitions.contains(Symbol);
  });
  sort(Symbols);
  Symbols.erase(unique(Symbols), Symbols.end());
  return Symbols;
}

void Briefer::addParts(const ModuleOutline &Own, ArrayRef<IndexEntry> Entries,
                       Brief &Told) const {
  std::vector<StringRef> Emitted, Others;
  for (const IndexEntry &Each : Entries)
    if (const auto *Defined = definitionOf(Each);
        Defined && Defined->IsFunction)
      (Each.Home == &Own && Each.IsEmitted ? Emitted : Others)
          .push_back(Defined->Name);
  Told.Exports = Link.Exports.encode(Others);
  if (Layout)
    Told.ProfilePart = Layout->encode(Own.Source, Emitted, Others);
  if (!Guide)
    return;
  std::vector<StringRef> All;
  for (StringRef Name : concat<StringRef>(Emitted, Others))
    All.push_back(GlobalValue::dropLLVMManglingEscape(Name));
  Told.GuidePart = Guide->encode(All);
}

/// lld has just made the file, and a link that is stopped makes it again. So
/// it needs no atomic replacement, which would wait for the disk.
static Error overwrite(const std::string &Path, StringRef Bytes) {
  std::error_code Cause;
  raw_fd_ostream Out(Path, Cause);
  if (!Cause) {
    Out << Bytes;
    Out.close();
    Cause = Out.error();
    Out.clear_error();
  }
  return errorCodeToError(Cause);
}

static Error editIndex(const std::string &Path, const Brief &Told,
                       const StringMap<std::string> &NewPaths) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return errorCodeToError(File.getError());
  std::string Index = (*File)->getBuffer().str();
  if (!NewPaths.empty())
    if (Error Cause = renameModules(Index, NewPaths))
      return Cause;
  attachTo(Index, Told.encode());
  return overwrite(Path, Index);
}

Error Briefer::brief(size_t Position) {
  BriefedJob &Job = Files.Jobs[Position];
  const ModuleOutline &Own = Outlines.at(Job.ModulePath);
  ArrayRef<IndexEntry> Entries = Indexes[Position];
  for (const IndexEntry &Each : Entries)
    Job.Size += Each.Instructions;

  Brief Told{Job.ModuleName, localSymbols(Own, Entries)};
  Told.Hashes = Link.Hashes;
  addParts(Own, Entries, Told);
  if (Link.Cache) {
    Told.CacheSettings = Link.Cache->settings();
    Told.CacheSlot = utostr(Position);
  }
  if (Error Cause = editIndex(Job.IndexPath, Told, Files.NewPaths))
    return createFileError(Job.IndexPath, std::move(Cause));
  return Error::success();
}

Error briefJobs(const LinkKnowledge &Link, ThinLinkFiles &Files) {
  Briefer Writer(Link, Files);
  if (Error Cause = Writer.prepareParts())
    return Cause;
  if (Error Cause = Writer.readModules())
    return Cause;
  if (Error Cause = Writer.readIndexes())
    return Cause;
  return inParallel(Files.Jobs.size(),
                    [&](size_t Position) { return Writer.brief(Position); });
}

} // namespace hotweave
