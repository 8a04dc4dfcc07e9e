#include "utils/hotweave/train/TrainingRun.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/LineReader.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/train/Session.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static Error send(Expected<RecordedBinary> &Recorded, raw_ostream &Out) {
  std::string Fdata, Hwp;
  raw_string_ostream Text(Fdata), Bound(Hwp);
  if (Recorded && Recorded->Counted)
    writeHwp(*Recorded->Counted, Bound);
  encodeULEB128(bit_cast<uint64_t>(Recorded ? Recorded->Share : 0.0), Out);
  Error Cause = Recorded && !Recorded->Counted
                    ? writeFdata(Recorded->Counts, Text)
                    : Error::success();
  writeBlob(Recorded ? "" : toString(Recorded.takeError()), Out);
  writeBlob(Fdata, Out);
  writeBlob(Hwp, Out);
  return Cause;
}

static Error receive(Cursor &In, TrainingResult &Result) {
  Result.Share = bit_cast<double>(In.number());
  Result.Problem = In.blob();
  StringRef Fdata = In.blob();
  if (StringRef Hwp = In.blob(); !Hwp.empty()) {
    auto Reader = HwpReader::open(MemoryBuffer::getMemBuffer(
        Hwp, "training", /*RequiresNullTerminator=*/false));
    return Reader ? (*Reader)->readAll().moveInto(Result.Counted)
                  : Reader.takeError();
  }
  if (Fdata.empty())
    return Error::success();
  std::unique_ptr<InputStream> Text =
      InputStream::fromMemory("training", Fdata);
  DamageLog Damage(Text->name());
  LineReader Lines(*Text, Damage);
  return readFdata(Lines, Result.Counts).takeError();
}

static Error recordAndSend(Workload &Work, BinaryList Files,
                           const RecorderSettings &Settings, int Channel) {
  Expected<Recording> Result = recordWithProgress(Work, Files, Settings);
  if (!Result)
    return Result.takeError();
  if (!Work.isAbandoned()) {
    for_each(Result->Notes, reportNote);
    for_each(Result->Warnings, reportWarning);
  }
  raw_fd_ostream Out(Channel, /*shouldClose=*/false);
  Error Failures = Error::success();
  for (Expected<RecordedBinary> &Recorded : Result->Binaries)
    Failures = joinErrors(std::move(Failures), send(Recorded, Out));
  return Failures;
}

/// Returns an exit status: the command's, if that failed.
static int runRecorder(StringRef Command, BinaryList Files,
                       const RecorderSettings &Settings, int Channel) {
  Workload Work(throughShell(Command));
  return Work.runShielded([&] {
    if (Error Cause = recordAndSend(Work, Files, Settings, Channel)) {
      reportFailure(toString(std::move(Cause)));
      return Work.exitStatus() != 0 ? Work.exitStatus() : EXIT_FAILURE;
    }
    return Work.exitStatus();
  });
}

Expected<std::vector<TrainingResult>>
recordTrainingRun(StringRef Command, BinaryList Files,
                  const RecorderSettings &Settings) {
  int Channel = memfd_create("recording", MFD_CLOEXEC);
  if (Channel < 0)
    return systemFailure("cannot start the recorder");
  scope_exit Close([&] { close(Channel); });
  if (Error Cause = runForked("training", Channel, [&] {
        return runRecorder(Command, Files, Settings, Channel);
      }))
    return Cause;

  auto Sent = MemoryBuffer::getOpenFile(Channel, "recording", /*FileSize=*/-1);
  if (!Sent)
    return createFileError("recording", Sent.getError());
  Cursor In((*Sent)->getBuffer());
  std::vector<TrainingResult> Results(Files.size());
  for (TrainingResult &Result : Results)
    if (Error Cause = receive(In, Result))
      return Cause;
  if (In.failed())
    return failure("the recorder's result is cut short");
  return Results;
}

} // namespace hotweave
