// Splits an input into lines for the text formats, and deals once with what
// they share: CRLF, a BOM, NUL bytes, a cut-off end and the length limit.
//
//   for (StringRef Line; Lines.next(Line);)
//     if (!parse(Line))
//       Lines.skip("cause");
//   return Lines.takeError();

#ifndef HOTWEAVE_PROFILE_FORMATS_LINEREADER_H
#define HOTWEAVE_PROFILE_FORMATS_LINEREADER_H

#include "profile/formats/DamageLog.h"
#include "profile/support/InputStream.h"
#include <optional>

namespace hotweave {

constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

constexpr size_t MaxLineLength = size_t(4) << 20;
/// A crash leaves whole disk blocks of NULs, so such a line may be longer.
constexpr size_t MaxPaddingLength = size_t(256) << 20;
/// After this many damaged or blank lines in a row, reading stops. The input is
/// then probably no profile, and may be endless.
constexpr uint64_t MaxUselessLines = 1000000;

/// Whole lines, with their line feeds.
struct LineSpan {
  size_t Bytes = 0;
  uint64_t Lines = 0;
};

class LineReader {
public:
  LineReader(InputStream &In, DamageLog &Damage) : In(In), Damage(Damage) {}

  /// Gives the next line that is not blank, without trailing white space. It
  /// lasts until the next call. A line that holds a NUL is logged and passed
  /// over. A last line with no line feed is given, then logged as suspect
  /// unless it was skipped. Returns false at the end and after an error.
  bool next(llvm::StringRef &Line);
  /// Counts from 1.
  uint64_t lineNumber() const { return Number; }
  /// Whether the current line ended in a line feed.
  bool isTerminated() const { return Terminated; }

  /// Lets a reader parse many lines at once. Returns the bytes after the
  /// current line: at least \p Size of them, if the input has that many.
  /// Reading more may invalidate the current line.
  llvm::StringRef ahead(size_t Size = 0);
  /// Skips the first lines of ahead(), which the reader has parsed itself.
  void pass(LineSpan Sound);

  /// Logs the current line as left out.
  void skip(const llvm::Twine &Cause);
  /// Ends the input with an error if the lines since \p First, which gave
  /// nothing, are over MaxUselessLines.
  void limitUselessLines(uint64_t First);
  /// Says that the current line is whole, with or without a line feed.
  void vouchForLine() { Judged = true; }
  DamageLog &damage() { return Damage; }
  /// A failed read or an exceeded limit. Ask once next() has returned false.
  llvm::Error takeError();

private:
  bool readLine(llvm::StringRef &Line);
  bool readLineAcrossBuffers(llvm::StringRef &Line);
  bool fill();
  void noteUselessLine();
  void noteEnd();

  InputStream &In;
  DamageLog &Damage;
  std::optional<std::string> Failure;
  uint64_t Number = 0;
  /// The latest run of damaged or blank lines, both ends included.
  uint64_t FirstUseless = 1, LastUseless = 0;
  /// How much of the buffer is known to hold no NUL.
  size_t CleanBytes = 0;
  bool Terminated = true;
  bool Padded = false;
  /// Whether the current line was skipped or vouched for.
  bool Judged = false;
  bool Finished = false;
};

/// \p Text in quotes for a message: shortened, with odd bytes escaped.
std::string quoteForMessage(llvm::StringRef Text);

} // namespace hotweave

#endif
