// `hotweave doctor`: tries each thing that Hotweave needs of this machine.

#include "profile/record/Recording.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "profile/support/ScratchFolder.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/link/LinkCommand.h"
#include "utils/hotweave/link/LinkFlags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("doctor", "Say what this machine can do", run);
static cl::opt<std::string>
    Compiler("clang", cl::sub(Command), cl::value_desc("program"),
             cl::desc("The compiler to try (default: this release's)"));

static constexpr StringLiteral BusyProgram =
    "int main(void) { for (volatile int i = 0; i < 50000000; ++i); }\n";

static std::string versioned(StringRef Name) {
  return formatv("{0}-{1}", Name, LLVM_VERSION_MAJOR);
}

/// Prints one finding and returns whether it is good.
static bool report(StringRef Subject, Error Fault, const Twine &Good,
                   const Twine &Remedy) {
  if (!Fault) {
    outs() << formatv("yes  {0,-7} {1}\n", Subject, Good.str());
    return true;
  }
  StringLiteral Indent = "\n             ";
  std::string Cause = toString(std::move(Fault));
  outs() << formatv("no   {0,-7} ", Subject) << join(split(Cause, '\n'), Indent)
         << Indent << "-> " << Remedy << '\n';
  return false;
}

static Error checkClang(const std::string &Clang) {
  Expected<std::string> Banner = outputOf({Clang, "--version"});
  return Banner ? checkRelease(Clang, *Banner, ClangBanner)
                : Banner.takeError();
}

static Error linkWithPlugin(Words Link, const FlagRequest &Request = {}) {
  Expected<Words> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  append_range(Link, *Flags);
  return outputOf(Link).takeError();
}

static std::string chosenClang() {
  if (!Compiler.empty())
    return Compiler;
  return sys::findProgramByName(versioned("clang")) ? versioned("clang")
                                                    : "clang";
}

static Words linkOf(const std::string &Source, const std::string &Program) {
  return {chosenClang(), "-O2", "-flto=thin", Source, "-o", Program};
}

static Error tryRecording(StringRef Mode, const std::string &Program) {
  return outputOf({ownExecutable(), "record", "--mode", Mode.str(), "-o",
                   Program + ".hwp", "--", Program})
      .takeError();
}

static bool checkCounting(const std::string &Source,
                          const std::string &Program) {
  FlagRequest Request;
  Request.Counts = true;
  Error Fault = linkWithPlugin(linkOf(Source, Program), Request);
  return report("exact",
                Fault ? std::move(Fault) : tryRecording("exact", Program),
                "a counting build ('hotweave flags --count') can be recorded",
                "needs a temporary folder whose files can be mapped");
}

static bool checkToolchain(const std::string &Source,
                           const std::string &Program) {
  std::string Clang = chosenClang();
  Words Link = linkOf(Source, Program);
  return report("clang", checkClang(Clang), Clang,
                "apt install " + versioned("clang")) &&
         report("lld", LinkCommand::inspect(Link).takeError(),
                "of the same release", "apt install " + versioned("lld")) &&
         report("plugin", linkWithPlugin(Link), "loads into a ThinLTO link",
                "use a clang and lld that can load plugins, such as Debian's");
}

/// Reports on what makes a trace better, though it works without.
static void checkTracingAids() {
  report("calls", checkTracingBreakpoints(),
         "hardware breakpoints carry a burst past system calls",
         "without them a burst ends at its first system call");
  report("fifo", checkTracingPriority(), "tracing has real-time priority",
         "tracing works without; for more bursts on a crowded machine, run as "
         "root or with 'ulimit -r 1'");
}

/// Returns the mode that `auto` would take, if any.
static StringRef checkRecording(const std::string &Program) {
  // Without a program of our own, the preconditions are all that can be tried.
  auto Try = [&](StringRef Mode, Error Precondition) -> Error {
    if (Precondition || Program.empty())
      return Precondition;
    return tryRecording(Mode, Program);
  };
  bool Lbr = report("lbr", Try("lbr", checkBranchStacks()),
                    "hardware branch records, through perf",
                    "needs hardware with LBR, and apt install linux-perf; "
                    "trace does without");
  Workload Any({"true"});
  bool Trace = report("trace", Try("trace", checkTracing(Any)),
                      "a running thread can be sampled, held and read",
                      "needs x86-64, kernel.perf_event_paranoid below 3 and "
                      "kernel.yama.ptrace_scope below 2; exact does without");
  if (Trace)
    checkTracingAids();
  bool Sample = report(
      "sample", Try("sample", outputOf({"perf", "--version"}).takeError()),
      "perf is installed",
      "apt install linux-perf, and set kernel.perf_event_paranoid below 3");
  return Lbr ? "lbr" : Trace ? "trace" : Sample ? "sample" : "";
}

static Error examine() {
  ScratchFolder Folder;
  if (Error Cause = Folder.create("hotweave-doctor", sys::fs::owner_all))
    return Cause;
  std::string Source = Folder.path() + "/busy.c";
  std::string Program = Folder.path() + "/busy";
  if (Error Cause = writeOutput(Source, [](raw_ostream &Out) {
        Out << BusyProgram;
        return Error::success();
      }))
    return Cause;

  bool Links = checkToolchain(Source, Program);
  StringRef Mode = checkRecording(Links ? Program : "");
  bool Counts = Links && checkCounting(Source, Program + "-counting");
  outs() << (Mode.empty() ? "\n--mode auto cannot record here"
                          : "\n--mode auto will use " + Mode)
         << ".\n";
  if (Counts && Mode != "lbr" && Mode != "trace")
    outs() << "optimize and build will train a counting build.\n";
  outs().flush();
  return Links ? Error::success()
               : failure("this machine cannot link with the plugin");
}

static int run(ArrayRef<std::string>) { return exitWith(examine()); }
