#include "utils/hotweave/train/Session.h"
#include "profile/binding/BoundToRaw.h"
#include "profile/binding/OpenProfile.h"
#include "profile/formats/unbound/Unbound.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/profiles/AnyProfile.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/train/Targets.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static constexpr size_t MostFilesNamed = 4;
static constexpr double LeastShareNamed = 0.01;
static constexpr double LeastShareWorthRecording = 0.1;

static bool ownsTerminal() {
  return tcgetpgrp(STDERR_FILENO) == getpgid(getppid());
}

Expected<Recording> recordWithProgress(Workload &Work, BinaryList Files,
                                       const RecorderSettings &Settings) {
  constexpr StringLiteral EraseToEndOfLine = "\033[K";
  // The cursor goes back to the margin, for the command's own output.
  Work.ShowProgress = [=](Seconds Elapsed) {
    if (ownsTerminal())
      errs() << formatv("\r{0}hotweave: recording, {1:F0} s\r",
                        EraseToEndOfLine, Elapsed.count())
                    .str();
  };
  Expected<Recording> Result = recordInMode(Work, Files, Settings);
  if (ownsTerminal())
    errs() << EraseToEndOfLine;
  return Result;
}

/// `61% in libfoo.so, 5% in libc.so.6`; empty if there is nothing to name.
static std::string describeShares(ArrayRef<TimeShare> Shares) {
  std::vector<std::string> Parts;
  for (const TimeShare &Next : Shares.take_front(MostFilesNamed))
    if (Next.Share >= LeastShareNamed)
      Parts.push_back(
          formatv("{0:P0} in {1}", Next.Share, sys::path::filename(Next.Path)));
  return join(Parts, ", ");
}

static void reportRestOfTime(const UnboundProfile &Recorded, BinaryList Files,
                             bool AreNamed) {
  std::vector<TimeShare> Rest = timeByPath(Recorded, Files);
  std::string Text = describeShares(Rest);
  if (Text.empty())
    return;
  auto Largest = find_if(Rest, [](const TimeShare &Next) {
    return sys::path::is_absolute(Next.Path);
  });
  if (Largest != Rest.end() && Largest->Share >= LeastShareWorthRecording) {
    Text += "; add";
    // Any --binary replaces the default, so that has to be named as well.
    if (!AreNamed)
      for (const Binary *File : Files)
        Text += " --binary " + shellQuoted(File->path());
    Text += " --binary " + shellQuoted(Largest->Path) + " to profile that too";
  }
  reportNote("the rest of the time: " + Text);
}

std::string describeCounted(const Profile &Bound) {
  size_t Edges = 0, Functions = 0;
  auto Ran = [](const auto &Each) { return Each.Count != 0; };
  for (const FunctionProfile &Function : Bound.Functions) {
    Functions += Function.ran();
    for (const BlockProfile &Block : Function.Blocks)
      Edges += count_if(Block.Successors, Ran) + count_if(Block.Calls, Ran);
  }
  return formatv("{0} edges in {1} function{2}, counted exactly", Edges,
                 Functions, Functions == 1 ? "" : "s");
}

/// Moves the counts into the form that the target's output needs.
static Expected<AnyProfile> takeContents(const RecordTarget &Next,
                                         RecordedBinary &Recorded) {
  if (formatOfSuffix(Next.Output) == Format::Hwp) {
    if (Recorded.Counted)
      return std::move(*Recorded.Counted);
    return bindAndReport(Recorded.Counts, *Next.File);
  }
  if (!Recorded.Counted)
    return std::move(Recorded.Counts);
  Expected<ConvertedProfile> Converted =
      convertToRaw(*Recorded.Counted, *Next.File);
  if (!Converted)
    return Converted.takeError();
  return std::move(Converted->Raw);
}

static Error writeTarget(const RecordTarget &Next, RecordedBinary &Recorded) {
  std::string Summary = Recorded.Counted
                            ? describeCounted(*Recorded.Counted)
                            : describe(Recorded.Counts, Recorded.Judged);
  AnyProfile Contents;
  if (Error Cause = takeContents(Next, Recorded).moveInto(Contents))
    return Cause;
  if (Error Cause = writeProfile(Next.Output, std::move(Contents)))
    return Cause;
  reportNote(Next.Output + ": " + Summary);
  return Error::success();
}

static Error writeTargets(ArrayRef<RecordTarget> Targets, Recording &Result) {
  Error Failures = Error::success();
  for (auto [Next, Recorded] : zip(Targets, Result.Binaries))
    Failures =
        joinErrors(std::move(Failures), Recorded ? writeTarget(Next, *Recorded)
                                                 : Recorded.takeError());
  return Failures;
}

static Error writeUnboundFile(StringRef Path, const UnboundProfile &Recorded) {
  if (all_of(Recorded.Files,
             [](const RecordedFile &Ran) { return Ran.Counts.empty(); }))
    return failure("nothing was recorded; record for longer, or under load");
  if (Error Cause = writeOutput(Path, [&](raw_ostream &Out) {
        writeUnbound(Recorded, Out);
        return Error::success();
      }))
    return Cause;
  reportNote(Path + ": " + describeShares(timeByPath(Recorded)) + "; " +
             bindingAdvice(Path, /*BinaryPath=*/""));
  return Error::success();
}

Error recordAndWrite(Workload &Work, const RecordRequest &Request) {
  Expected<std::vector<RecordTarget>> Targets = openTargets(Request);
  if (!Targets)
    return Targets.takeError();
  std::vector<const Binary *> Files;
  for (const RecordTarget &Next : *Targets)
    Files.push_back(Next.File.get());

  Expected<Recording> Result =
      recordWithProgress(Work, Files, Request.Recorder);
  if (!Result)
    return Result.takeError();
  if (Work.isAbandoned()) {
    for (Expected<RecordedBinary> &Recorded : Result->Binaries)
      consumeError(Recorded.takeError());
    return Error::success();
  }

  for_each(Result->Notes, reportNote);
  for_each(Result->Warnings, reportWarning);
  if (Request.Unbound)
    return writeUnboundFile(Request.Output, Result->Unbound);
  Error Failures = writeTargets(*Targets, *Result);
  reportRestOfTime(Result->Unbound, Files, !Request.BinaryPaths.empty());
  return Failures;
}

} // namespace hotweave
