#include "passes/distributed/JobCommand.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

Expected<std::string> findJobCompiler() {
  SmallString<128> Path(sys::fs::getMainExecutable("ld.lld", nullptr));
  sys::path::remove_filename(Path);
  sys::path::append(Path, "clang");
  if (!sys::fs::can_execute(Path))
    return failure("the jobs need a compiler, and " + Path +
                   " is missing; name one with "
                   "-Wl,--thinlto-remote-compiler=PATH");
  return Path.str().str();
}

/// The rest of the last of \p Command's options that starts with one of
/// \p Prefixes, dashes aside.
static StringRef lastValue(const Words &Command, ArrayRef<StringRef> Prefixes) {
  for (StringRef Word : reverse(Command))
    for (StringRef Prefix : Prefixes)
      if (StringRef Rest = Word.ltrim('-');
          Word.starts_with("-") && Rest.consume_front(Prefix))
        return Rest;
  return "";
}

static std::string codeGenerationLevel(const Words &Command) {
  if (StringRef Level = lastValue(Command, {"lto-CGO"}); !Level.empty())
    return Level.str();
  return lastValue(Command, {"lto-O", "plugin-opt=O"}) == "3" ? "3" : "2";
}

/// The options that lld hands to LLVM, in the order in which it does.
static Words llvmOptionsOf(const Words &Command) {
  Words Options = optionValues(Command, "plugin-opt");
  erase_if(Options, [](StringRef Each) { return !Each.starts_with("-"); });
  if (StringRef Cpu = lastValue(Command, {"plugin-opt=mcpu="}); !Cpu.empty())
    Options.insert(Options.begin(), "-mcpu=" + Cpu.str());
  append_range(Options, optionValues(Command, "mllvm"));
  return Options;
}

Words flagsForJobs(const Words &Command, bool IsPic) {
  // lld unrolls loops at every level, and lets the modules' triples differ.
  Words Flags = {"-x", "ir", "-funroll-loops", "-Wno-override-module"};
  for (const std::string &Plugin : optionValues(Command, "load-pass-plugin"))
    Flags.push_back("-fpass-plugin=" + Plugin);

  // Those who give the jobs arguments of their own expect clang to follow them.
  bool HasOwnArguments =
      !lastOption(Command, {"thinlto-remote-compiler-arg"}).empty();
  Words Options = {"-hotweave-linker-codegen=" +
                       (HasOwnArguments ? "" : codeGenerationLevel(Command)),
                   IsPic ? "-relocation-model=pic"
                         : "-relocation-model=static"};
  append_range(Options, llvmOptionsOf(Command));
  for (StringRef Option : Options)
    if (optionName(Option) == "load")
      Flags.push_back("-fplugin=" + Option.split('=').second.str());
    else if (!is_contained({"hotweave-imports", "hotweave-stage-objects"},
                           optionName(Option)))
      append_values(Flags, "-Xclang", "-mllvm", "-Xclang", Option.str());
  return Flags;
}

std::string splitDwarfFile(const Words &Command, StringRef Task) {
  SmallString<128> Path(lastValue(Command, {"plugin-opt=dwo_dir="}));
  if (!Path.empty())
    sys::path::append(Path, Task + ".dwo");
  return Path.str().str();
}

std::string obstacleToJobs(const Words &Command) {
  static constexpr StringLiteral Parts[] = {
      // clang's pipeline cannot be set up in these ways.
      "lto-newpm-passes", "lto-aa-pipeline", "cs-profile",
      "lto-basic-block-sections",
      // The job would have to write something else than an object.
      "opt-remarks-filename", "emit-asm", "emit-llvm"};
  for (StringRef Word : Command) {
    StringRef Name = optionName(Word);
    if (Name == "plugin-opt")
      Name = Word.split('=').second.split('=').first;
    if (any_of(Parts, [&](StringRef Part) { return Name.contains(Part); }))
      return Word.str();
  }
  // clang runs no other plugin's passes in a job.
  Words Plugins = optionValues(Command, "load-pass-plugin");
  if (!all_equal(Plugins))
    return "a second --load-pass-plugin";
  return lastOption(Command, {"r", "relocatable"}).str();
}

} // namespace hotweave
