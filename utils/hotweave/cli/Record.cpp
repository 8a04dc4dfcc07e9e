// `hotweave record`: runs a command, or watches processes, and writes a
// profile.

#include "utils/hotweave/cli/RecordOptions.h"
#include "utils/hotweave/cli/Subcommand.h"

using namespace llvm;
using namespace hotweave;

static int runRecord(ArrayRef<std::string> Command);

static Subcommand Record("record", "Run a command and record its profile",
                         runRecord, Subcommand::TakesCommand);
static RecordOptions Options(Record);

static int runRecord(ArrayRef<std::string> Command) {
  return Options.run(Command);
}
