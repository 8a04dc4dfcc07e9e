// `hotweave flags`: prints what a compile or link needs.

#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/cli/LaunchOptions.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/link/LinkFlags.h"
#include "utils/hotweave/link/OutputChecks.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("flags", "Print the flags for a build", run);

static cl::opt<Host> For(
    cl::sub(Command), cl::init(Host::Lto), cl::desc("What takes the flags:"),
    cl::values(
        clEnumValN(Host::Lto, "lto", "clang, linking with LTO (the default)"),
        clEnumValN(Host::Compile, "compile",
                   "clang, compiling without LTO or as a ThinLTO backend"),
        clEnumValN(Host::Link, "link",
                   "clang, linking objects compiled that way"),
        clEnumValN(Host::Distributor, "distributor",
                   "clang, linking with --launcher or -fthinlto-distributor"),
        clEnumValN(Host::Opt, "opt", "opt, annotating ThinLTO objects"),
        clEnumValN(Host::Llc, "llc", "llc")));
static cl::opt<std::string> ProfilePath(
    "profile", cl::sub(Command), cl::value_desc("file"),
    cl::desc("Optimise with this profile; without, prepare to record"));
static cl::opt<std::string>
    BinaryPath("binary", cl::sub(Command), cl::value_desc("file"),
               cl::desc("The recorded binary, if the profile is fdata"));
static cl::opt<bool>
    Probes("probes", cl::sub(Command),
           cl::desc("Let a recording of this build be a guide"));
static cl::opt<bool> Counts(
    "count", cl::sub(Command),
    cl::desc("Make a counting build, for 'hotweave record --mode exact'"));
static cl::opt<std::string>
    GuidePath("guide", cl::sub(Command), cl::value_desc("file"),
              cl::desc("Inline and generate code by this .hwp profile"));
static cl::opt<std::string> OrderFile(
    "order-file", cl::sub(Command), cl::value_desc("file"),
    cl::desc("Write the function order here, not beside the profile"));
static cl::opt<std::string>
    ResponseFile("response-file", cl::sub(Command), cl::value_desc("file"),
                 cl::desc("Write the flags here, quoted, and print @file"));
static cl::opt<bool>
    EmitRelocs("emit-relocs", cl::sub(Command),
               cl::desc("Let llvm-bolt rewrite the optimised binary: keep "
                        "relocations and split no function"));
static cl::opt<uint64_t>
    RandomSeed("random-seed", cl::sub(Command),
               cl::desc("For testing: give every function a random layout"));
static cl::list<std::string>
    PluginOptions("plugin-option", cl::sub(Command), cl::value_desc("option"),
                  cl::desc("Pass an option to the plugin"));
static LaunchOptions Launch(Command);

static Error writeResponseFile(ArrayRef<std::string> Flags) {
  return writeOutput(ResponseFile, [&](raw_ostream &Out) {
    for (StringRef Flag : Flags) {
      Out << '"';
      for (char Each : Flag)
        Out << (Each == '"' || Each == '\\' ? "\\" : "") << Each;
      Out << "\"\n";
    }
    return Error::success();
  });
}

static Error printFlags(const FlagRequest &Request) {
  if (Error Cause = checkDistinct(
          {{"the order file", OrderFile}, {"the response file", ResponseFile}},
          {{"the profile", ProfilePath},
           {"the guide", GuidePath},
           {"the binary", BinaryPath}}))
    return Cause;
  Expected<std::vector<std::string>> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  if (!ResponseFile.empty()) {
    if (Error Cause = writeResponseFile(*Flags))
      return Cause;
    if (ResponseFile != "-")
      outs() << '@' << ResponseFile << '\n';
    return Error::success();
  }
  for (StringRef Flag : *Flags)
    if (!isPlainWord(Flag))
      return failure("a shell would split or expand '" + Flag +
                     "'; use --response-file FILE and give the compiler @FILE");
  outs() << join(*Flags, " ") << '\n';
  return Error::success();
}

static int run(ArrayRef<std::string>) {
  if (ProfilePath.empty() && (!BinaryPath.empty() || For == Host::Opt ||
                              (!OrderFile.empty() && GuidePath.empty())))
    return usageError("--binary, --order-file and --opt need --profile");
  if ((Probes || !GuidePath.empty()) && (For == Host::Opt || For == Host::Llc))
    return usageError("--probes and --guide need clang or lld, which optimise");
  if (Counts && For == Host::Opt)
    return usageError("--count needs a tool that generates code");
  if (Launch.isGiven() && For != Host::Distributor)
    return usageError("--launcher needs --distributor");
  if (Error Cause = Launch.check())
    return usageError(toString(std::move(Cause)));
  FlagRequest Request{For, ProfilePath, BinaryPath, OrderFile, EmitRelocs};
  if (RandomSeed.getNumOccurrences())
    Request.RandomSeed = RandomSeed;
  Request.PluginOptions = PluginOptions;
  Request.Probes = Probes;
  Request.Counts = Counts;
  // A baseline can always be given to llvm-bolt.
  Request.EmitRelocs |= ProfilePath.empty() && !Counts;
  Request.Guide = GuidePath;
  Request.Launch = Launch.wish();
  return exitWith(printFlags(Request));
}
