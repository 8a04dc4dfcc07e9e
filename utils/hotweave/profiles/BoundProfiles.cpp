#include "utils/hotweave/profiles/BoundProfiles.h"
#include "layout/counts/Inference.h"
#include "layout/guide/GuideCounts.h"
#include "profile/SameFunction.h"
#include "profile/binding/OpenProfile.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

static void reportShortfall(const Binding &Result, StringRef BinaryPath) {
  if (!Result.Shortfall.empty())
    reportWarning("binding to " + BinaryPath + ": " + Result.Shortfall);
}

Expected<Profile> bindAndReport(const RawProfile &Raw, const Binary &File) {
  Expected<Binding> Result = bindProfile(Raw, File);
  if (!Result)
    return Result.takeError();
  reportShortfall(*Result, File.path());
  return std::move(Result->Bound);
}

Error writeBoundProfile(StringRef Path, Profile Bound) {
  estimateCounts(Bound);
  if (Error Cause = checkHwpLimits(Bound))
    return createFileError(Path, std::move(Cause));
  return writeOutput(Path, [&](raw_ostream &Out) {
    writeHwp(Bound, Out);
    return Error::success();
  });
}

Expected<Profile> readBoundProfile(StringRef Path, StringRef BinaryPath) {
  return readProfile(Path, BinaryPath, [&](Binding &Result) {
    reportShortfall(Result, BinaryPath);
    estimateCounts(Result.Bound);
  });
}

Expected<Profile> readGuide(StringRef Path) {
  Expected<Profile> Bound = readBoundProfile(Path);
  if (!Bound)
    return Bound;
  if (Error Cause = GuideCounts::from(*Bound).takeError())
    return createFileError(Path, std::move(Cause));
  return Bound;
}

std::vector<double> functionShares(const Profile &Bound) {
  double Branches = 0, Samples = 0;
  for (const FunctionProfile &Function : Bound.Functions) {
    Branches += Function.branchCount();
    Samples += Function.sampleCount();
  }
  double Kinds = Branches > 0 && Samples > 0 ? 2 : 1;
  std::vector<double> Shares;
  Shares.reserve(Bound.Functions.size());
  for (const FunctionProfile &Function : Bound.Functions)
    Shares.push_back((Function.branchCount() / std::max(Branches, 1.0) +
                      Function.sampleCount() / std::max(Samples, 1.0)) /
                     Kinds);
  return Shares;
}

std::string displayName(const FunctionName &Name) {
  std::string Text = isRust(Name.Name) ? wholeName(Name.Name) : Name.Name;
  return Name.Source.empty() ? Text : Text + " (" + Name.Source + ")";
}

json::Value jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

} // namespace hotweave
