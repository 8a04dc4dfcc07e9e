#include "utils/relink/Training.h"
#include "profile/support/OutputFile.h"
#include "profile/support/ScratchFolder.h"
#include "utils/relink/LinkFlags.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

Error train(const TrainingSettings &Settings,
            MutableArrayRef<Trainee> Trainees) {
  // A recorder that outlives a killed run has only this folder to write to.
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave-training", sys::fs::owner_all))
    return Cause;
  std::string Stem = Scratch.path() + "/recorded", Passed = Stem + ".passed";
  Words Recorder = {ownExecutable(), "record", "--mode=" + Settings.Mode,
                    "-o=" + Stem + ".hwp"};
  for (const Trainee &Each : Trainees)
    Recorder.push_back("--binary=" + Each.Binary);
  // The recorder fails too if one binary never ran; the mark tells that apart.
  append_values(Recorder, "--", "/bin/sh", "-c",
                R"(/bin/sh -c "$0" && : > "$1")", Settings.Command, Passed);
  Error Failed = runProgram("training", Recorder);
  if (!sys::fs::exists(Passed))
    return Failed;

  for (Trainee &Each : Trainees) {
    std::string Recorded = Stem;
    if (Trainees.size() > 1)
      Recorded += "." + sys::path::filename(Each.Binary).str();
    Recorded += ".hwp";
    Each.Ran = sys::fs::exists(Recorded);
    if (Each.Ran)
      if (Error Cause = copyToOutput(Recorded, Each.Profile))
        return joinErrors(std::move(Failed), std::move(Cause));
  }
  if (none_of(Trainees, [](const Trainee &Each) { return Each.Ran; }))
    return Failed;
  consumeError(std::move(Failed));
  return Error::success();
}

} // namespace hotweave
