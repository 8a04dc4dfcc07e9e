#include "utils/hotweave/project/Cargo.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/project/RustcWrapper.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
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

/// The folder from which a relative path in the configuration's \p Key starts:
/// the one that holds `.cargo`, or else the working folder.
static std::string baseOfPath(Words GetKey) {
  GetKey.push_back("--show-origin");
  // The line is `key = "value" # /folder/.cargo/config.toml`.
  std::string Line =
      expectedToStdOptional(Subprocess::run(GetKey)).value_or("");
  StringRef Origin = StringRef(Line).rtrim().rsplit(" # ").second;
  if (!sys::fs::is_regular_file(Origin))
    return absolutePath(".");
  return sys::path::parent_path(sys::path::parent_path(absolutePath(Origin)))
      .str();
}

/// The program that \p Variable or else Cargo's configuration names, if any.
static std::string configuredProgram(const std::string &Cargo,
                                     const Words &Arguments, StringRef Variable,
                                     const std::string &Key) {
  // Cargo runs rustc in other folders, so a relative path is made absolute.
  if (std::optional<std::string> Value = sys::Process::GetEnv(Variable))
    return is_contained(*Value, '/') ? absolutePath(*Value) : *Value;
  // No stable command reads the configuration. This one fails for an unset key.
  Words GetKey = {
      "env", "RUSTC_BOOTSTRAP=1", Cargo, "-Zunstable-options", "config", "get",
      Key};
  passOn(Arguments, "--config", GetKey);
  Words AsJson = GetKey;
  AsJson.push_back("--format=json-value");
  std::optional<json::Value> Value = expectedToStdOptional(jsonFrom(AsJson));
  StringRef Program = Value ? Value->getAsString().value_or("") : "";
  return Program.contains('/') ? resolvePath(baseOfPath(GetKey), Program)
                               : Program.str();
}

/// Whether \p Arguments choose one of Cargo's profiles. Short options may be
/// joined, as in `-qr`, up to the first that takes a value.
static bool choosesProfile(const Words &Arguments) {
  for (StringRef Word : Arguments) {
    StringRef Letters = Word.starts_with("-") ? Word.drop_front() : "";
    if (Word == "--release" || Letters.ltrim("qv").starts_with("r"))
      return true;
  }
  return !valuesOf(Arguments, "--profile").empty();
}

/// Cargo links in `[TARGET/]PROFILE/deps` under a name with a hash, and keeps
/// the files of earlier versions there. It delivers the current one to the same
/// profile's folder in \p Tree. Returns that path, or nothing.
static std::string deliveredFile(const std::string &Tree,
                                 const LinkRecord &Link) {
  StringRef Folder = sys::path::parent_path(Link.Output);
  StringRef Profile = sys::path::parent_path(Folder);
  std::string Place = sys::path::filename(Profile).str();
  if (sys::path::filename(Folder) == "examples")
    Place += "/examples";
  StringRef Target = sys::path::filename(sys::path::parent_path(Profile));
  std::string Delivery =
      Tree + "/" + (Target.contains('-') ? Target.str() + "/" : "") + Place;
  std::string Id = buildIdOf(Link.Output);
  for (const std::string &Path :
       expectedToStdOptional(listFolder(Delivery)).value_or(Words()))
    if (sys::fs::equivalent(Path, Link.Output) ||
        (!Id.empty() && buildIdOf(Path) == Id))
      return Path;
  return "";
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
                         BuildState &State, BuildCommands &Commands) {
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
      !Folders.map("target_directory", Commands.Tree) ||
      !Folders.map("build_directory", Intermediates))
    return failure("cargo hotweave needs Cargo 1.91 or newer");
  for (std::string *Folder : {&State.Root, &Commands.Tree, &Intermediates}) {
    if (Error Cause = makeFolder(*Folder))
      return Cause;
    *Folder = resolvePath(*Folder, ".");
  }
  State.Folder = Intermediates + "/" + StateFolderName.str();
  return Error::success();
}

Error setUpCargo(const Words &Arguments, BuildState &State,
                 BuildCommands &Commands) {
  std::string Cargo = sys::Process::GetEnv("CARGO").value_or("cargo");
  if (Error Cause = findFolders(Cargo, Arguments, State, Commands))
    return Cause;
  std::string Rustc =
      configuredProgram(Cargo, Arguments, "RUSTC", "build.rustc");
  if (Error Cause = checkRustc(Rustc.empty() ? "rustc" : Rustc))
    return Cause;

  std::string Inner = configuredProgram(Cargo, Arguments, "RUSTC_WRAPPER",
                                        "build.rustc-wrapper");
  setVariable(InnerWrapperVariable, Inner);
  setVariable("RUSTC_WRAPPER",
              installedFile("libexec/hotweave/hotweave-rustc"));
  unsetenv(BuildScriptVariable);

  // A Cargo that a build script runs must not share the folder, since it would
  // wait for its lock for ever. So the build gets it as an option. Only a Cargo
  // that the training runs, as in `cargo run --release`, gets the variable.
  std::string Intermediates = State.Folder + "/cargo/{workspace-path-hash}";
  setVariable("CARGO_BUILD_BUILD_DIR", Intermediates);
  Commands.First = {"env", "-u", "CARGO_BUILD_BUILD_DIR", Cargo, "build"};
  if (!choosesProfile(Arguments))
    Commands.First.push_back("--release");
  append_range(Commands.First, Arguments);
  append_values(
      Commands.First, "--config",
      formatv("build.build-dir={0}", json::Value(Intermediates)).str());
  Commands.IsCargo = true;
  Commands.FindTitle = [Tree = Commands.Tree](const LinkRecord &Link) {
    return deliveredFile(Tree, Link);
  };
  return Error::success();
}

} // namespace hotweave
