#include "profile/binary/DebugFile.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {
namespace {

constexpr StringLiteral SystemFolder = "/usr/lib/debug";

/// The contents of `.gnu_debuglink`.
struct DebugLink {
  StringRef Name;
  uint32_t Checksum = 0;
};

} // namespace

static std::optional<DebugLink> debugLinkOf(const ElfFile &Program) {
  for (SectionRef Section : Program.Object->sections()) {
    if (expectedToOptional(Section.getName()) != ".gnu_debuglink")
      continue;
    StringRef Bytes = expectedToOptional(Section.getContents()).value_or("");
    if (Bytes.size() > sizeof(uint32_t))
      return DebugLink{Bytes.split('\0').first,
                       support::endian::read32le(Bytes.take_back(4).data())};
  }
  return std::nullopt;
}

static std::vector<std::pair<uint64_t, uint64_t>>
codeExtents(const ElfFile &File) {
  std::vector<std::pair<uint64_t, uint64_t>> Extents;
  for (SectionRef Section : File.Object->sections())
    if (Section.isText())
      Extents.emplace_back(Section.getAddress(), Section.getSize());
  return Extents;
}

/// Compares build IDs, or the debug link's checksum if there are none, and then
/// the addresses and sizes of the code sections.
static Error checkSameBuild(const ElfFile &Debug, const ElfFile &Program) {
  auto IdOf = [](const ElfFile &File) {
    return File.BuildId.empty() ? "no build ID" : "build ID " + File.BuildId;
  };
  if (Debug.BuildId != Program.BuildId)
    return failure("has " + IdOf(Debug) + ", but the binary has " +
                   IdOf(Program));
  std::optional<DebugLink> Link = debugLinkOf(Program);
  if (Program.BuildId.empty() && Link &&
      Link->Checksum != crc32(arrayRefFromStringRef(Debug.Bytes->getBuffer())))
    return failure("does not have the checksum in the binary's debug link");
  if (codeExtents(Debug) != codeExtents(Program))
    return failure("describes other code than the binary holds");
  return Error::success();
}

static Expected<ElfFile> openDebugFile(StringRef Path, const ElfFile &Program,
                                       const BinaryOptions &Options) {
  auto Refuse = [&](const Twine &Cause) {
    return failure("the debug file '" + Path + "' " + Cause);
  };
  Expected<ElfFile> Debug = ElfFile::open(Path, Options.Copy);
  if (!Debug)
    return Refuse("cannot be read: " + toString(Debug.takeError()));
  if (Error Cause = checkSameBuild(*Debug, Program))
    return Refuse(toString(std::move(Cause)));
  if (!Debug->hasSymbols())
    return Refuse("has no symbols");
  return Debug;
}

static void addUsualPlaces(const ElfFile &Program, StringRef Root,
                           StringRef Folder, std::vector<std::string> &Places) {
  auto Add = [&](const Twine &Path) { Places.push_back((Root + Path).str()); };
  if (StringRef Id = Program.BuildId; !Id.empty())
    Add(SystemFolder + "/.build-id/" + Id.take_front(2) + "/" +
        Id.drop_front(2) + ".debug");
  if (std::optional<DebugLink> Link = debugLinkOf(Program)) {
    Add(Folder + "/" + Link->Name);
    Add(Folder + "/.debug/" + Link->Name);
    Add(SystemFolder + Folder + "/" + Link->Name);
  }
}

static std::vector<std::string> usualPlaces(const ElfFile &Program,
                                            const BinaryOptions &Options) {
  SmallString<128> Path(Options.Name);
  if (Path.empty() && sys::fs::real_path(Program.Path, Path))
    Path = Program.Path;
  StringRef Folder = sys::path::parent_path(Path);
  std::vector<std::string> Places;
  if (!Options.Root.empty())
    addUsualPlaces(Program, Options.Root, Folder, Places);
  addUsualPlaces(Program, "", Folder, Places);
  return Places;
}

Expected<DebugFileSearch> findDebugFile(const ElfFile &Program,
                                        const BinaryOptions &Options) {
  DebugFileSearch Search;
  if (!Options.DebugPath.empty()) {
    if (Error Cause = openDebugFile(Options.DebugPath, Program, Options)
                          .moveInto(Search.Found))
      return Cause;
    return Search;
  }
  if (Program.hasSymbols() && Program.hasBlockMap())
    return Search;
  for (const std::string &Path : usualPlaces(Program, Options)) {
    if (!sys::fs::is_regular_file(Path) ||
        sys::fs::equivalent(Path, Program.Path))
      continue;
    Error Cause = openDebugFile(Path, Program, Options).moveInto(Search.Found);
    if (!Cause)
      return DebugFileSearch{std::move(Search.Found)};
    Search.Problem = toString(std::move(Cause));
  }
  if (std::optional<DebugLink> Link = debugLinkOf(Program);
      Link && Search.Problem.empty())
    Search.Problem =
        ("its debug file '" + Link->Name + "' was not found").str();
  return Search;
}

} // namespace hotweave
