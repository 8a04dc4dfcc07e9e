#include "utils/relink/Programs.h"
#include "profile/support/Failure.h"
#include "utils/relink/LinkFlags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hotweave {

Error runProgram(const Twine &What, const Words &Command,
                 ArrayRef<std::optional<StringRef>> Redirects) {
  ErrorOr<std::string> Program = sys::findProgramByName(Command[0]);
  if (!Program || !sys::fs::can_execute(*Program))
    return failure("cannot run '" + Command[0] + "': no such program");
  outs().flush();
  std::string Cause;
  int Status = sys::ExecuteAndWait(*Program, to_vector_of<StringRef>(Command),
                                   std::nullopt, Redirects, 0, 0, &Cause);
  if (Status == 0)
    return Error::success();
  return failure(What + " failed: " +
                 (Status > 0 ? "exit status " + itostr(Status) : Cause));
}

Expected<std::string> outputOf(const Words &Command) {
  SmallString<128> Path;
  if (std::error_code Cause =
          sys::fs::createTemporaryFile("hotweave", "txt", Path))
    return createFileError(Path, Cause);
  FileRemover Remover(Path);
  Error Failed = runProgram("'" + Command[0] + "'", Command,
                            {StringRef(), Path.str(), Path.str()});
  auto Printed = MemoryBuffer::getFile(Path);
  if (!Printed)
    return joinErrors(std::move(Failed),
                      createFileError(Path, Printed.getError()));
  StringRef Text = (*Printed)->getBuffer().rtrim();
  if (Failed)
    return failure(toString(std::move(Failed)) + (Text.empty() ? "" : "\n") +
                   Text);
  return Text.str();
}

Words throughShell(StringRef Line) { return {"/bin/sh", "-c", Line.str()}; }

std::string shellQuoted(StringRef Word) {
  if (!Word.empty() && isPlainWord(Word))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

} // namespace hotweave
