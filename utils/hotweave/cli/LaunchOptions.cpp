#include "utils/hotweave/cli/LaunchOptions.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

LaunchOptions::LaunchOptions(cl::SubCommand &Owner)
    : Launcher("launcher", cl::sub(Owner), cl::value_desc("command"),
               cl::desc("Compile each module of a link as 'command JOB', "
                        "such as on a cluster")),
      Jobs("jobs", cl::sub(Owner), cl::value_desc("number"),
           cl::desc("Launch this many jobs at once (default: one for each "
                    "processor here)")) {}

Error LaunchOptions::check() const {
  if (Jobs.getNumOccurrences() && !isGiven())
    return failure("--jobs needs --launcher");
  if (Jobs.getNumOccurrences() && Jobs == 0)
    return failure("--jobs takes 1 or more");
  return isGiven() ? wish().check() : Error::success();
}

Launching LaunchOptions::wish() const {
  Launching Wish{Launcher, Jobs};
  // A build runs its links in other folders.
  Words Command = Wish.command();
  if (!Command.empty() && is_contained(Command.front(), '/')) {
    Command.front() = absolutePath(Command.front());
    Wish.Launcher = join(map_range(Command, shellQuoted), " ");
  }
  return Wish;
}

} // namespace hotweave
