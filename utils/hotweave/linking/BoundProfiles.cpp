#include "utils/hotweave/linking/BoundProfiles.h"
#include "layout/Estimator.h"
#include "layout/Guide.h"
#include "profile/Failure.h"
#include "profile/OutputFile.h"
#include "profile/binding/Binder.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/hwp/Hwp.h"
#include "utils/hotweave/Subcommand.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

Expected<Profile> bindAndReport(const RawProfile &Raw, const Binary &File) {
  Expected<Binding> Result = bindProfile(Raw, File);
  if (!Result)
    return Result.takeError();
  if (!Result->Shortfall.empty())
    reportWarning("binding to " + File.path() + ": " + Result->Shortfall);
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

static Expected<Profile> bindFile(StringRef Path, StringRef BinaryPath) {
  Expected<RawProfile> Raw = readFdataFile(Path);
  if (!Raw)
    return Raw.takeError();
  auto File = Binary::open(BinaryPath);
  if (!File)
    return File.takeError();
  Expected<Profile> Bound = bindAndReport(*Raw, **File);
  if (Bound)
    estimateCounts(*Bound);
  return Bound;
}

Expected<Profile> readBoundProfile(StringRef Path, StringRef BinaryPath) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  if (!looksLikeHwp((*Buffer)->getBuffer())) {
    if (!BinaryPath.empty())
      return bindFile(Path, BinaryPath);
    return failure(Path + ": not a .hwp file; bind it with 'hotweave merge "
                          "--binary BINARY -o OUT.hwp'");
  }
  auto Reader = HwpReader::open(std::move(*Buffer));
  if (!Reader)
    return Reader.takeError();
  return (*Reader)->readAll();
}

Expected<Profile> readGuide(StringRef Path) {
  Expected<Profile> Bound = readBoundProfile(Path);
  if (Bound)
    if (Error Cause = Guide::from(*Bound).takeError())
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
  return Name.Source.empty() ? Name.Name : Name.Name + " (" + Name.Source + ")";
}

json::Value jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

} // namespace hotweave
