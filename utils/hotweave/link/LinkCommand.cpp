#include "utils/hotweave/link/LinkCommand.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "utils/hotweave/link/ClangCommand.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace hotweave {

Error checkRelease(StringRef Program, StringRef Banner, StringRef Product) {
  unsigned Major = 0;
  if (Banner.split(Product).second.consumeInteger(10, Major))
    return failure(formatv("'{0}' is not {1}; Hotweave needs the clang and lld "
                           "of LLVM {2}",
                           Program, Product.split(' ').first.lower(),
                           LLVM_VERSION_MAJOR));
  if (Major != LLVM_VERSION_MAJOR)
    return failure(formatv("'{0}' is from LLVM {1}; Hotweave needs the clang "
                           "and lld of LLVM {2}",
                           Program, Major, LLVM_VERSION_MAJOR));
  return Error::success();
}

/// The last job that clang would run for \p Command.
static Expected<Words> lastJobOf(Words Command) {
  Command.push_back("-###");
  Expected<std::string> Jobs = outputOf(Command);
  if (!Jobs)
    return Jobs.takeError();
  if (Error Cause = checkRelease(Command[0], *Jobs, ClangBanner))
    return Cause;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Job;
  cl::TokenizeGNUCommandLine(StringRef(*Jobs).substr(Jobs->rfind("\n \"")),
                             Saver, Job);
  if (Job.size() < 2 || StringRef(Job[1]).starts_with("-cc1"))
    return failure("the command after '--' links nothing");
  return expandResponseFiles(Words(Job.begin(), Job.end()));
}

Expected<LinkCommand> LinkCommand::inspect(const Words &Given) {
  LinkCommand Link{Given};
  Expected<ClangCommand> Parsed = ClangCommand::parse(ArrayRef(Given).slice(1));
  if (!Parsed)
    return Parsed.takeError();
  Link.ChangesLinker = !Parsed->ChoosesLinker;
  if (Link.ChangesLinker)
    Link.Given.push_back("-fuse-ld=lld");

  Expected<Words> Job = lastJobOf(Link.Given);
  if (!Job)
    return Job.takeError();
  Expected<std::string> Banner = outputOf({Job->front(), "--version"});
  if (!Banner)
    return Banner.takeError();
  if (Error Cause = checkRelease(Job->front(), *Banner, LldBanner))
    return failure("the linker " + toString(std::move(Cause)));

  Link.Output = linkerOutput(*Job);
  if (Link.Output == "-")
    return failure("the link writes to standard output; name a file with -o");
  if (any_of(*Job, stripsSymbols))
    return failure("the link strips its output, which can then be neither "
                   "recorded nor verified; strip it afterwards instead");
  Link.LinkerJob = std::move(*Job);
  return Link;
}

} // namespace hotweave
