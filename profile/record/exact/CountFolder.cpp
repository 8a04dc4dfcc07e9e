#include "profile/record/exact/CountFolder.h"
#include "profile/counting/CountFiles.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/RandomNumberGenerator.h"

using namespace llvm;
using namespace llvm::support;
namespace fs = llvm::sys::fs;

namespace hotweave {
namespace {

struct TargetEntry {
  little32_t Site, Target;
  ulittle64_t Count;
};
static_assert(sizeof(TargetEntry) == HOTWEAVE_TARGET_ENTRY_BYTES);

} // namespace

static std::string namePartFor(StringRef Bytes) {
  uint64_t Hash = HOTWEAVE_FNV_BASIS;
  for (uint8_t Byte : Bytes.bytes())
    Hash = (Hash ^ Byte) * HOTWEAVE_FNV_PRIME;
  return utohexstr(Hash, /*LowerCase=*/true, /*Width=*/16) + ".";
}

Expected<CountLayout> CountLayout::of(const Binary &File) {
  std::optional<object::SectionRef> Counters, Modules;
  for (object::SectionRef Section : File.codeObject().sections()) {
    StringRef Name = expectedToOptional(Section.getName()).value_or("");
    if (Name == HOTWEAVE_COUNTER_SECTION)
      Counters = Section;
    else if (Name == HOTWEAVE_MODULE_SECTION)
      Modules = Section;
  }
  if (!Modules)
    return failure("'" + File.path() +
                   "' is no counting build, which --mode exact needs; build "
                   "it with the output of 'hotweave flags --count'");
  StringRef Listed = expectedToOptional(Modules->getContents()).value_or("");
  if (!Counters || Listed.size() < sizeof(uint64_t) ||
      Counters->getSize() % Counters->getAlignment().value())
    return failure("the section " HOTWEAVE_COUNTER_SECTION " of '" +
                   File.path() +
                   "' does not fill whole pages; link it with lld, and name "
                   "that section in no linker script");

  std::string Start = namePartFor(Listed);
  return CountLayout{
      {Start + namePartFor(fromHex(File.buildId())), Start + namePartFor("")},
      Modules->getAddress() + endian::read64le(Listed.data()),
      Counters->getAddress(),
      Counters->getSize()};
}

Error CountFolder::create() {
  // The command may change user, so anyone may write to the folder. But its
  // parent cannot be listed, and its name cannot be guessed.
  if (Error Cause = Parent.create("hotweave", fs::owner_all | fs::all_exe))
    return Cause;
  std::array<uint8_t, 16> Secret;
  SmallString<128> Made(Parent.path());
  std::error_code Cause = getRandomBytes(Secret.data(), Secret.size());
  sys::path::append(Made, toHex(Secret, /*LowerCase=*/true));
  if (!Cause)
    Cause = fs::make_absolute(Made);
  if (!Cause)
    Cause = fs::create_directory(Made);
  if (!Cause)
    Cause = fs::setPermissions(Made, fs::all_all);
  Path = Made.str();
  return Cause ? createFileError(Made, Cause) : Error::success();
}

static void addFile(StringRef Bytes, const CountLayout &Layout,
                    RunCounts &Sum) {
  ArrayRef Entries(reinterpret_cast<const TargetEntry *>(Bytes.data()),
                   HOTWEAVE_TARGET_TABLE_BYTES / sizeof(TargetEntry));
  for (const TargetEntry &Each : Entries)
    if (Each.Count)
      addCount(Sum.IndirectCalls[Layout.TargetsAddress + Each.Site]
                                [Layout.TargetsAddress + Each.Target],
               Each.Count);
  Sum.Counters.resize(Layout.CounterBytes / sizeof(uint64_t));
  const auto *Stored = reinterpret_cast<const ulittle64_t *>(Entries.end());
  for (uint64_t &Counter : Sum.Counters)
    addCount(Counter, *Stored++);
}

Expected<RunCounts> CountFolder::read(const CountLayout &Layout) const {
  Expected<std::vector<std::string>> Files = listFolder(Path);
  if (!Files)
    return Files.takeError();
  RunCounts Sum;
  Sum.CountersAddress = Layout.CountersAddress;
  uint64_t Size = HOTWEAVE_TARGET_TABLE_BYTES + Layout.CounterBytes;
  for (const std::string &File : *Files) {
    StringRef Name = sys::path::filename(File);
    if (none_of(Layout.Prefixes,
                [&](StringRef Each) { return Name.starts_with(Each); }) ||
        fs::get_file_type(File, /*Follow=*/false) !=
            fs::file_type::regular_file)
      continue;
    // A server that the command started may still be counting.
    auto Bytes = MemoryBuffer::getFile(File, /*IsText=*/false,
                                       /*RequiresNullTerminator=*/false,
                                       /*IsVolatile=*/true);
    if (!Bytes)
      return createFileError(File, Bytes.getError());
    // A process that could not reserve its file has counted elsewhere.
    if ((*Bytes)->getBufferSize() == 0)
      continue;
    if ((*Bytes)->getBufferSize() != Size)
      return failure(File + " has " + Twine((*Bytes)->getBufferSize()) +
                     " bytes and not " + Twine(Size) +
                     ": the disk is full, or it was copied only in part");
    addFile((*Bytes)->getBuffer(), Layout, Sum);
  }
  return Sum;
}

} // namespace hotweave
