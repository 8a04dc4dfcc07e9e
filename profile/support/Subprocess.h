// Runs other programs: the user's commands in the foreground, and tools such as
// perf behind the scenes, with their messages kept for the error.

#ifndef HOTWEAVE_PROFILE_SUPPORT_SUBPROCESS_H
#define HOTWEAVE_PROFILE_SUPPORT_SUBPROCESS_H

#include "profile/support/InputStream.h"
#include <optional>
#include <string>
#include <sys/types.h>
#include <utility>
#include <vector>

namespace hotweave {

using Words = std::vector<std::string>;

/// Where a program's surroundings differ from this process's.
struct Surroundings {
  std::string Directory;
  /// The whole environment, as `NAME=value`.
  std::optional<Words> Environment;
  /// Files for standard input and output.
  std::string Input, Output;
  /// Descriptors that stay open in it, though marked close-on-exec.
  std::vector<int> Descriptors;
};

/// Runs \p Command in the foreground. Fails, naming \p What, unless its exit
/// status is 0.
llvm::Error runProgram(const llvm::Twine &What, const Words &Command,
                       const Surroundings &Around = {});

/// The same for \p Work, which runs in a copy of this process and gives its
/// exit status. The copy is killed if this process ends. As after exec, it has
/// no close-on-exec descriptor, but for \p Kept.
llvm::Error runForked(const llvm::Twine &What, int Kept,
                      llvm::function_ref<int()> Work);

/// What \p Command prints on both streams. An error includes that too.
llvm::Expected<std::string> outputOf(const Words &Command,
                                     const Surroundings &Around = {});

/// The stream is the tool's standard output. The tool has a process group of
/// its own, out of the terminal's reach, and ends when this process does.
class Subprocess : public InputStream {
public:
  /// \p Input becomes its standard input; by default that is empty.
  static llvm::Expected<std::unique_ptr<Subprocess>>
  start(llvm::ArrayRef<std::string> Words, int Input = -1);
  /// Runs it to its end and returns its standard output.
  static llvm::Expected<std::string> run(llvm::ArrayRef<std::string> Words);
  ~Subprocess() override;

  /// Hands over the pipe from its standard output, for another tool to read.
  int releaseOutput() { return std::exchange(Output, -1); }
  /// Asks it to finish, as Ctrl-C would.
  void interrupt();
  /// Fails unless it ends well or by interrupt().
  llvm::Error wait();
  /// Its standard error so far, on one line.
  std::string messages() const;

private:
  using InputStream::InputStream;
  llvm::Expected<size_t> read(llvm::MutableArrayRef<char> Space) override;

  pid_t Id = -1;
  int Output = -1, Messages = -1;
  bool Interrupted = false;
};

Words throughShell(llvm::StringRef Line);
/// Whether no shell or Makefile would split or expand \p Word.
bool isPlainWord(llvm::StringRef Word);
/// \p Word as a shell reads it back.
std::string shellQuoted(llvm::StringRef Word);

/// \p Words as exec takes them.
std::vector<char *> toArgv(llvm::ArrayRef<std::string> Words);
/// "What: the text of errno".
llvm::Error systemFailure(const llvm::Twine &What);

} // namespace hotweave

#endif
