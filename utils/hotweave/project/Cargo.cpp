#include "utils/hotweave/project/Cargo.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/project/RustcWrapper.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace hotweave {

static void passOn(const Words &Arguments, StringRef Name, Words &Command) {
  for (const std::string &Value : valuesOf(Arguments, Name))
    append_values(Command, Name.str(), Value);
}

static Expected<json::Value> jsonFrom(const Words &Command) {
  Expected<std::string> Text = Subprocess::run(Command);
  return Text ? json::parse(*Text) : Text.takeError();
}

/// The program that \p Variable or else Cargo's configuration names, if any.
static std::string configuredProgram(const std::string &Cargo,
                                     const Words &Arguments, StringRef Variable,
                                     const std::string &Key,
                                     StringRef Workspace) {
  if (std::optional<std::string> Value = sys::Process::GetEnv(Variable))
    return *Value;
  // No stable command reads the configuration. This one fails for an unset key.
  Words Command = {
      "env", "RUSTC_BOOTSTRAP=1",  Cargo, "-Zunstable-options", "config", "get",
      Key,   "--format=json-value"};
  passOn(Arguments, "--config", Command);
  std::optional<json::Value> Value = expectedToStdOptional(jsonFrom(Command));
  StringRef Program = Value ? Value->getAsString().value_or("") : "";
  return Program.contains('/') ? resolvePath(Workspace, Program)
                               : Program.str();
}

static Error checkRustc(const std::string &Rustc) {
  Expected<std::string> Banner = outputOf({Rustc, "-vV"});
  if (!Banner)
    return Banner.takeError();
  unsigned Major = 0;
  if (StringRef(*Banner)
          .split("LLVM version: ")
          .second.consumeInteger(10, Major))
    return failure("'" + Rustc + "' names no LLVM version");
  if (Major <= LLVM_VERSION_MAJOR)
    return Error::success();
  return failure(
      formatv("{0} is on LLVM {1}, whose bitcode the lld of LLVM {2} cannot "
              "read; use a "
              "rustc on LLVM {2} or older, as in 'cargo +1.95 hotweave'",
              StringRef(*Banner).split('\n').first, Major, LLVM_VERSION_MAJOR));
}

static Error findFolders(const std::string &Cargo, const Words &Arguments,
                         BuildState &State, BuildRequest &Request) {
  Words Command = {Cargo, "metadata", "--no-deps", "--format-version=1"};
  passOn(Arguments, "--manifest-path", Command);
  passOn(Arguments, "--config", Command);
  for (const std::string &Folder : valuesOf(Arguments, "--target-dir"))
    Command.insert(Command.begin(), {"env", "CARGO_TARGET_DIR=" + Folder});
  Expected<json::Value> Metadata = jsonFrom(Command);
  if (!Metadata)
    return Metadata.takeError();

  std::string Intermediates;
  json::Path::Root Faults;
  json::ObjectMapper Folders(*Metadata, Faults);
  if (!Folders || !Folders.map("workspace_root", State.Root) ||
      !Folders.map("target_directory", Request.Tree) ||
      !Folders.map("build_directory", Intermediates))
    return failure("cargo hotweave needs Cargo 1.91 or newer");
  for (std::string *Folder : {&State.Root, &Request.Tree, &Intermediates}) {
    if (Error Cause = makeFolder(*Folder))
      return Cause;
    *Folder = resolvePath(*Folder, ".");
  }
  State.Folder = Intermediates + "/" + StateFolderName.str();
  return Error::success();
}

Error setUpCargo(const Words &Arguments, BuildState &State,
                 BuildRequest &Request) {
  std::string Cargo = sys::Process::GetEnv("CARGO").value_or("cargo");
  if (Error Cause = findFolders(Cargo, Arguments, State, Request))
    return Cause;
  std::string Rustc =
      configuredProgram(Cargo, Arguments, "RUSTC", "build.rustc", State.Root);
  if (Error Cause = checkRustc(Rustc.empty() ? "rustc" : Rustc))
    return Cause;

  std::string Inner = configuredProgram(Cargo, Arguments, "RUSTC_WRAPPER",
                                        "build.rustc-wrapper", State.Root);
  std::string Wrapper = installedFile("libexec/hotweave/hotweave-rustc");
  setenv(InnerWrapperVariable, Inner.c_str(), /*overwrite=*/true);
  setenv("RUSTC_WRAPPER", Wrapper.c_str(), /*overwrite=*/true);
  setenv("CARGO_BUILD_BUILD_DIR", (State.Folder + "/cargo").c_str(),
         /*overwrite=*/true);

  Request.Tool = BuildTool::Cargo;
  Request.Command = {Cargo, "build"};
  if (!is_contained(Arguments, "--release") && !is_contained(Arguments, "-r") &&
      valuesOf(Arguments, "--profile").empty())
    Request.Command.push_back("--release");
  append_range(Request.Command, Arguments);
  return Error::success();
}

} // namespace hotweave
