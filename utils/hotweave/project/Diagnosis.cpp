#include "utils/hotweave/project/Diagnosis.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {
namespace {

/// A file in which a build system keeps its choice of compiler.
struct Configuration {
  StringRef File, Remedy;
};

constexpr Configuration Configurations[] = {
    {"/CMakeCache.txt", "cmake --fresh"},
    {"/config.status", "make clean && ./configure"},
    {"/meson-private/coredata.dat", "meson setup, on a new folder"}};

struct ConfiguredFolder {
  StringRef Folder, Remedy;
};

} // namespace

static std::vector<ConfiguredFolder> configuredWithoutUs(const Words &Files) {
  std::vector<ConfiguredFolder> Found;
  for (StringRef Path : Files)
    for (const Configuration &Kind : Configurations)
      if (Path.ends_with(Kind.File))
        if (auto Text = MemoryBuffer::getFile(Path);
            Text && !(*Text)->getBuffer().contains("hotweave-c"))
          Found.push_back({Path.drop_back(Kind.File.size()), Kind.Remedy});
  return Found;
}

static std::string firstOfKind(const Words &Files,
                               ArrayRef<file_magic::Impl> Kinds) {
  for (const std::string &Path : Files) {
    file_magic Magic;
    if (!identify_magic(Path, Magic) &&
        any_of(Kinds, [&](file_magic::Impl Kind) { return Magic == Kind; }))
      return Path;
  }
  return "";
}

static std::string adviceFor(const ConfiguredFolder &Configured) {
  return formatv("{0} was configured earlier with another compiler; make "
                 "configuring it ({1}) part of the command after '--'",
                 Configured.Folder, Configured.Remedy);
}

std::string explainMissingLinks(const BuildState &State) {
  Words Files = filesUnder(State.Root), New;
  copy_if(Files, std::back_inserter(New), [&](const std::string &Path) {
    return changedSince(Path, State.settingsFile());
  });
  std::vector<ConfiguredFolder> Configured = configuredWithoutUs(Files);

  std::string Foreign = firstOfKind(
      New, {file_magic::elf_executable, file_magic::elf_shared_object});
  if (!Foreign.empty()) {
    std::string Fact = formatv("the build made {0} without hotweave-cc: ",
                               relativeTo(State.Root, Foreign));
    for (const ConfiguredFolder &Each : Configured)
      if (isInside(Each.Folder, Foreign))
        return Fact + adviceFor(Each);
    return Fact + "it ignores CC and CXX; clean it, and name the compilers in "
                  "its own way, as in 'make CC=hotweave-cc CXX=hotweave-c++'";
  }
  if (!firstOfKind(New, {file_magic::bitcode, file_magic::elf_relocatable,
                         file_magic::archive})
           .empty())
    return "the build compiled, but left no executable or shared library; a "
           "static library is optimised in the link of a program that uses it";
  return "the build linked nothing, as happens when it is up to date; clean it "
         "first, as with 'make clean'" +
         (Configured.empty() ? "" : ". Also, " + adviceFor(Configured.front()));
}

} // namespace hotweave
