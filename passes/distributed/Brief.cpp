#include "passes/distributed/Brief.h"
#include "passes/distributed/IndexFile.h"
#include "passes/host/HostCommand.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

/// A brief lives only from a link to its jobs, so no other version is read.
static constexpr uint64_t BriefVersion = 1;

/// The fields that are plain bytes, in the order in which they are stored.
template <typename AnyBrief> static auto textsOf(AnyBrief &Told) {
  return std::array{&Told.ModuleName,     &Told.Exports,   &Told.Hashes.Guide,
                    &Told.Hashes.Profile, &Told.GuidePart, &Told.ProfilePart,
                    &Told.CacheSettings,  &Told.CacheSlot};
}

std::string Brief::encode() const {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  encodeULEB128(BriefVersion, Out);
  for (const std::string *Text : textsOf(*this))
    writeBlob(*Text, Out);
  encodeULEB128(LocalSymbols.size(), Out);
  for (uint64_t Symbol : LocalSymbols)
    encodeULEB128(Symbol, Out);
  return Bytes;
}

static Expected<Brief> decodeBrief(StringRef Bytes) {
  Cursor In(Bytes);
  if (In.number() != BriefVersion)
    return failure("the thin link had another release of Hotweave");
  Brief Told;
  for (std::string *Text : textsOf(Told))
    *Text = In.blob();
  Told.LocalSymbols.resize(In.count(/*ItemBytes=*/1));
  for (uint64_t &Symbol : Told.LocalSymbols)
    Symbol = In.number();
  In.expectEnd();
  if (In.failed())
    return failure("cannot read what the thin link added: " + In.problem());
  return Told;
}

static std::string findIndex() {
  Words Paths = optionValues(
      expectedToOptional(hostCommand()).value_or(Words()), "fthinlto-index");
  // With an empty index, clang compiles its input as it would any other.
  uint64_t Size = 0;
  if (Paths.empty() || sys::fs::file_size(Paths.back(), Size) || Size == 0)
    return "";
  return Paths.back();
}

const std::string &jobIndexPath() {
  static const std::string Path = findIndex();
  return Path;
}

static Expected<std::optional<Brief>> readBrief() {
  if (jobIndexPath().empty())
    return std::nullopt;
  auto Index = MemoryBuffer::getFile(jobIndexPath());
  if (!Index)
    return errorCodeToError(Index.getError());
  Expected<StringRef> Bytes = attachmentOf((*Index)->getBuffer());
  if (!Bytes)
    return Bytes.takeError();
  if (Bytes->empty())
    return std::nullopt;
  return decodeBrief(*Bytes);
}

Expected<const Brief *> jobBrief() {
  static std::optional<Brief> Told;
  static const std::string Problem = toString(readBrief().moveInto(Told));
  if (!Problem.empty())
    return failure(jobIndexPath() + ": " + Problem);
  return Told ? &*Told : nullptr;
}

Error checkGuideOfJob(StringRef Path, StringRef Hash) {
  Expected<const Brief *> Told = jobBrief();
  if (!Told)
    return Told.takeError();
  StringRef OfLink = *Told ? StringRef((*Told)->Hashes.Guide) : "";
  if (Path.empty() == OfLink.empty() && Hash == OfLink)
    return Error::success();
  if (Path.empty())
    return failure(jobIndexPath() +
                   " was made for a guide, and this job has none; give it "
                   "'hotweave flags --compile' with the thin link's --guide");
  return failure("this job cannot follow " + Path + ", since " +
                 jobIndexPath() + " was made " +
                 (OfLink.empty() ? "without a guide" : "for another guide") +
                 "; run the thin link again with 'hotweave flags --guide " +
                 shellQuoted(Path) + "'");
}

} // namespace hotweave
