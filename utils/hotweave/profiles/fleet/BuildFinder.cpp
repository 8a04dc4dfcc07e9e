// Servers are asked through LLVM's client, llvm-debuginfod-find. Linking that
// client would load libcurl into each run of hotweave-cc.

#include "utils/hotweave/profiles/fleet/BuildFinder.h"
#include "profile/binary/ElfFile.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/fleet/SymbolStore.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hotweave {

BuildFinder::BuildFinder(std::string Store) : Store(std::move(Store)) {
  std::string List = variable("DEBUGINFOD_URLS");
  SmallVector<StringRef> Urls;
  SplitString(List, Urls);
  for (StringRef Url : Urls)
    Servers.push_back({Url.str()});
}

void BuildFinder::addFile(const std::string &Path, const std::string &Label,
                          const std::string &DebugPath) {
  auto File = expectedToStdOptional(ElfFile::open(Path, /*Copy=*/false));
  if (File && !File->BuildId.empty())
    Files[File->BuildId] = {Path, DebugPath, Label};
}

static std::string clientProgram() {
  std::string Name = "llvm-debuginfod-find";
  auto Versioned =
      sys::findProgramByName(Name + "-" + utostr(LLVM_VERSION_MAJOR));
  return Versioned ? *Versioned : Name;
}

/// Returns the path in the client's cache, or nothing. The client gives up at
/// the first server that does not answer, so it gets one server at a time.
std::string BuildFinder::download(StringRef Kind, StringRef BuildId) {
  for (auto [Number, Each] : enumerate(Servers)) {
    if (Each.HasFailed)
      continue;
    Expected<std::string> Printed =
        Subprocess::run({"env", "DEBUGINFOD_URLS=" + Each.Url, clientProgram(),
                         "--" + Kind.str(), BuildId.str()});
    if (Printed)
      return StringRef(*Printed).rtrim('\n').str();
    std::string Cause = toString(Printed.takeError());
    Each.HasFailed = !StringRef(Cause).contains("not found") &&
                     !StringRef(Cause).contains("not be found");
    // The address is not printed, since it may hold a password.
    if (Each.HasFailed)
      reportWarning("server " + Twine(Number + 1) +
                    " of DEBUGINFOD_URLS is not asked again: " + Cause);
  }
  return "";
}

Expected<std::unique_ptr<Binary>> BuildFinder::open(const Source &From,
                                                    StringRef BuildId) {
  auto File = Binary::open(From.Path, {From.DebugPath});
  if (!File)
    return File.takeError();
  if ((*File)->buildId() != BuildId)
    return failure(From.Path + " has another build ID");
  if (Error Cause = checkHasSymbols(**File))
    return Cause;
  if (!(*File)->hasBlockMap())
    return failure("it has no block map: it was not linked by Hotweave, or "
                   "has been stripped");
  return File;
}

Expected<FoundBuild> BuildFinder::find(StringRef BuildId) {
  std::string Problem, Label;
  FoundBuild Found;
  auto Try = [&](const Source &From) {
    if (!sys::fs::is_regular_file(From.Path))
      return false;
    if (Label.empty())
      Label = From.Label;
    Error Cause = open(From, BuildId).moveInto(Found.File);
    if (Cause)
      Problem = toString(std::move(Cause));
    Found.Label = Label;
    return Found.File != nullptr;
  };

  if (!Store.empty()) {
    // A distribution's store has the code and the symbols in separate files.
    StoredBuild Place(Store, BuildId);
    bool IsSplit = sys::fs::exists(Place.Symbols) &&
                   sys::fs::exists(Place.Code) &&
                   !sys::fs::equivalent(Place.Code, Place.Symbols);
    if (Try({Place.Symbols, "", Place.label()}) ||
        (IsSplit && Try({Place.Code, Place.Symbols})))
      return Found;
  }
  if (auto AtHand = Files.find(BuildId);
      AtHand != Files.end() && Try(AtHand->second))
    return Found;
  std::string Code = download("executable", BuildId);
  if (Try({Code}))
    return Found;
  if (!Code.empty())
    if (std::string Symbols = download("debuginfo", BuildId);
        !Symbols.empty() && Try({Code, Symbols}))
      return Found;

  if (!Problem.empty())
    return failure("its build " + BuildId + " cannot be used: " + Problem);
  return failure(
      "its build " + BuildId + " is not " +
      (Store.empty() ? "at hand, and no --symbols is given" : "in " + Store) +
      (hasServers() ? "; no server in DEBUGINFOD_URLS gave it" : ""));
}

} // namespace hotweave
