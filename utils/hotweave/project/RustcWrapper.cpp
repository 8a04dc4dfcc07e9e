#include "utils/hotweave/project/RustcWrapper.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/project/BuildState.h"
#include "utils/hotweave/project/CompilerWrapper.h"
#include "utils/hotweave/project/FatObjects.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

Words valuesOf(const Words &Arguments, StringRef Name) {
  Words Values;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I];
    if (Word == Name && I + 1 < Arguments.size())
      Values.push_back(Arguments[++I]);
    else if (Word.consume_front(Name) &&
             (Name.size() == 2 || Word.consume_front("=")))
      Values.push_back(Word.str());
  }
  return Values;
}

namespace {

/// What Cargo asks of rustc.
class RustcCommand {
public:
  explicit RustcCommand(const Words &Given);

  bool isOptimized() const;
  /// A build script or a procedural macro.
  bool runsInBuild() const;
  bool isDelivered() const;
  bool usesBitcode() const;
  /// Notes that this library, or one that it uses, is bitcode.
  Error markAsBitcode() const;
  /// The triple after `--target`; empty for this machine.
  std::string target() const { return last("--target"); }
  /// The `.a` file that it writes for programs in other languages, if any.
  std::string staticLibrary() const;

private:
  std::string last(StringRef Name) const;
  std::string codegenOption(StringRef Name) const;
  std::string libraryFile(StringRef Suffix) const;
  bool hasType(StringRef Type) const {
    return any_of(valuesOf(Arguments, "--crate-type"), [&](StringRef Types) {
      return is_contained(split(Types, ','), Type);
    });
  }

  Words Arguments;
};

} // namespace

RustcCommand::RustcCommand(const Words &Given) {
  // Cargo puts a long command in a file, one argument a line.
  for (StringRef Word : Given) {
    if (!Word.starts_with("@"))
      Arguments.push_back(Word.str());
    else if (auto Text = MemoryBuffer::getFile(Word.drop_front()))
      for (StringRef Line : split((*Text)->getBuffer(), '\n'))
        Arguments.push_back(Line.str());
  }
}

std::string RustcCommand::last(StringRef Name) const {
  Words Values = valuesOf(Arguments, Name);
  return Values.empty() ? "" : Values.back();
}

/// This gives the first value, which is that of Cargo's profile. Any from
/// RUSTFLAGS come later, and are given to build scripts too.
std::string RustcCommand::codegenOption(StringRef Name) const {
  for (StringRef Option : valuesOf(Arguments, "-C"))
    if (Option.split('=').first == Name)
      return Option.split('=').second.str();
  return "";
}

bool RustcCommand::isOptimized() const {
  std::string Level = codegenOption("opt-level");
  return !Level.empty() && Level != "0" && !last("--out-dir").empty();
}

bool RustcCommand::runsInBuild() const {
  return hasType("proc-macro") ||
         StringRef(last("--crate-name")).starts_with("build_script_");
}

bool RustcCommand::isDelivered() const {
  return hasType("bin") || hasType("cdylib");
}

static std::string markerFor(StringRef Library) {
  SmallString<256> Marker(Library);
  sys::path::replace_extension(Marker, "is-bitcode");
  return std::string(Marker);
}

bool RustcCommand::usesBitcode() const {
  return any_of(valuesOf(Arguments, "--extern"), [](StringRef Crate) {
    return sys::fs::exists(markerFor(Crate.split('=').second));
  });
}

std::string RustcCommand::libraryFile(StringRef Suffix) const {
  return last("--out-dir") + "/lib" + last("--crate-name") +
         codegenOption("extra-filename") + Suffix.str();
}

Error RustcCommand::markAsBitcode() const {
  return writeFile(markerFor(libraryFile(".rlib")), "");
}

std::string RustcCommand::staticLibrary() const {
  return hasType("staticlib") ? libraryFile(".a") : "";
}

static Expected<Words> flagsFor(const RustcCommand &Crate,
                                const BuildState &State) {
  std::string Target = Crate.target();
  bool IsOurs = Crate.isOptimized() && !Crate.runsInBuild() &&
                (Target.empty() || isSupportedTarget(Target));
  if (!variable(BuildScriptVariable).empty() ||
      (!IsOurs && !Crate.usesBitcode()))
    return Words();
  if (!Crate.runsInBuild())
    if (Error Cause = Crate.markAsBitcode())
      return Cause;

  // Tests, and build scripts whose libraries are optimised, only need a linker
  // that reads bitcode.
  Words Flags = {"-Clinker=" + State.Clang, "-Clink-arg=-fuse-ld=lld"};
  if (IsOurs && Crate.isDelivered())
    Flags = {"-Clinker=" + installedFile("bin/hotweave-cc")};
  if (IsOurs)
    Flags.push_back("-Clinker-plugin-lto");
  if (!Target.empty())
    Flags.push_back("-Clink-arg=--target=" + Target);
  return Flags;
}

Expected<int> wrapRustc(Words Command) {
  if (Command.empty())
    return failure("hotweave-rustc is for 'cargo hotweave' to run");
  Expected<BuildState> State = BuildState::find("/");
  if (!State)
    return State.takeError();
  RustcCommand Crate(Command);
  Expected<Words> Flags = flagsFor(Crate, *State);
  if (!Flags)
    return Flags.takeError();
  append_range(Command, *Flags);
  if (std::string Inner = variable(InnerWrapperVariable); !Inner.empty())
    Command.insert(Command.begin(), Inner);
  std::string Library = Crate.staticLibrary();
  if (Flags->empty() || Library.empty())
    return becomeProgram(Command);

  // Whoever links the static library may have no linker that reads bitcode.
  Expected<int> Status = statusOf(Command);
  if (Status && *Status == 0 && sys::fs::exists(Library))
    if (Error Cause = compileBitcodeIn(Library, *State))
      return Cause;
  return Status;
}

} // namespace hotweave
