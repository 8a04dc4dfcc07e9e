#include "passes/host/Session.h"
#include "profile/support/Failure.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace hotweave {

static void report(LLVMContext &Context, const Twine &Message,
                   DiagnosticSeverity Severity) {
  Context.diagnose(DiagnosticInfoGeneric("hotweave: " + Message, Severity));
}

bool isSupported(const Triple &Target) {
  return Target.isOSBinFormatELF() && Target.isArch64Bit() &&
         Target.isLittleEndian() && (Target.isX86() || Target.isAArch64());
}

void reportError(LLVMContext &Context, const Twine &Message) {
  report(Context, Message, DS_Error);
}

Session::Session(PassSettings Settings,
                 Expected<std::unique_ptr<HwpReader>> Opened,
                 Expected<std::optional<GuideCounts>> OpenedGuide,
                 Error OtherFailure, std::string Warning)
    : Settings(Settings), Warning(std::move(Warning)) {
  Error Cause = joinErrors(std::move(Opened).moveInto(Reader),
                           std::move(OpenedGuide).moveInto(Guide));
  Failure = toString(joinErrors(std::move(Cause), std::move(OtherFailure)));
}

Expected<const HwpReader *> Session::profileOrFailure() const {
  if (!Failure.empty())
    return failure(Failure);
  return Reader.get();
}

const HwpReader *Session::profile(LLVMContext &Context) const {
  if (!Reported.exchange(true)) {
    if (!Failure.empty())
      reportError(Context, Failure);
    if (!Warning.empty())
      report(Context, Warning, DS_Warning);
  }
  return Reader.get();
}

const HwpReader *Session::requireProfile(LLVMContext &Context) const {
  if (!Reader && Failure.empty())
    reportError(Context, "this pass needs -hotweave-profile=FILE");
  return profile(Context);
}

const GuideCounts *Session::guide(LLVMContext &Context) const {
  profile(Context);
  return guideIfUsable();
}

} // namespace hotweave
