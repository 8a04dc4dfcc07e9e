#include "utils/hotweave/project/RustcWrapper.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/project/BuildState.h"
#include "utils/hotweave/project/CompilerWrapper.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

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

private:
  std::string last(StringRef Name) const;
  std::string codegenOption(StringRef Name) const;
  bool hasType(StringRef Type) const {
    return is_contained(valuesOf(Arguments, "--crate-type"), Type);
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

/// The first is that of Cargo's profile; RUSTFLAGS come later.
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

Error RustcCommand::markAsBitcode() const {
  return writeOutput(markerFor(last("--out-dir") + "/lib" +
                               last("--crate-name") +
                               codegenOption("extra-filename") + ".rlib"),
                     [](raw_ostream &) { return Error::success(); });
}

static Expected<Words> flagsFor(const RustcCommand &Crate) {
  bool IsOurs = Crate.isOptimized() && !Crate.runsInBuild();
  if (!IsOurs && !Crate.usesBitcode())
    return Words();
  if (!Crate.runsInBuild())
    if (Error Cause = Crate.markAsBitcode())
      return Cause;
  if (IsOurs && Crate.isDelivered())
    return Words{"-Clinker-plugin-lto",
                 "-Clinker=" + installedFile("bin/hotweave-cc")};

  // Tests, and build scripts whose libraries are optimised, only need a linker
  // that reads bitcode.
  Expected<BuildState> State = BuildState::find("/");
  if (!State)
    return State.takeError();
  Words Flags = {"-Clinker=" + State->Clang, "-Clink-arg=-fuse-ld=lld"};
  if (IsOurs)
    Flags.push_back("-Clinker-plugin-lto");
  return Flags;
}

Error wrapRustc(Words Command) {
  if (Command.empty())
    return failure("hotweave-rustc is for 'cargo hotweave' to run");
  Expected<Words> Flags = flagsFor(RustcCommand(Command));
  if (!Flags)
    return Flags.takeError();
  append_range(Command, *Flags);
  if (auto Inner = sys::Process::GetEnv(InnerWrapperVariable);
      Inner && !Inner->empty())
    Command.insert(Command.begin(), *Inner);
  return becomeProgram(Command);
}

} // namespace hotweave
