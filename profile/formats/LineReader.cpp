// Lines are views of the input's buffer; nothing is copied.

#include "profile/formats/LineReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

bool LineReader::fill() {
  Expected<bool> More = In.fill();
  if (More)
    return *More;
  Failure = toString(More.takeError());
  return false;
}

bool LineReader::readLineAcrossBuffers(StringRef &Line) {
  size_t Searched = 0, Dropped = 0, End;
  while ((End = In.buffered().find('\n', Searched)) == StringRef::npos) {
    Searched = In.buffered().size();
    if (Searched > MaxLineLength) {
      if (!In.buffered().ends_with(StringRef("\0", 1)) ||
          Dropped > MaxPaddingLength)
        break;
      // One NUL stays, so that the rest of the line is known to be damaged.
      In.consume(Searched - 1);
      Dropped += Searched - 1;
      Searched = 1;
    }
    if (!fill())
      break;
  }
  Line = In.buffered().take_front(End);
  if (Line.size() > MaxLineLength && !Failure &&
      (Dropped > MaxPaddingLength || !Line.contains('\0') ||
       End == StringRef::npos))
    Failure =
        Damage.describe(Number + 1, "the line is longer than the limit of " +
                                        Twine(MaxLineLength >> 20) + " MiB");
  if (Failure || In.buffered().empty())
    return false;
  Terminated = End != StringRef::npos;
  CleanBytes = std::min(In.buffered().find('\0'), In.buffered().size());
  return true;
}

bool LineReader::readLine(StringRef &Line) {
  size_t End = In.buffered().take_front(CleanBytes).find('\n');
  if (End <= MaxLineLength)
    Line = In.buffered().take_front(End);
  else if (!readLineAcrossBuffers(Line))
    return false;
  Judged = false;
  Padded = Line.size() > CleanBytes;
  pass({Line.size() + Terminated, 1});
  return true;
}

bool LineReader::next(StringRef &Line) {
  while (!Finished && !Failure && readLine(Line)) {
    if (Padded && !Terminated)
      Line = Line.rtrim('\0');
    if (Padded && Line.contains('\0')) {
      skip("the line holds NUL bytes");
      continue;
    }
    if (!Terminated && In.isCutOff()) {
      skip("the compressed data ends in this line");
      continue;
    }
    Line.consume_front(ByteOrderMark);
    size_t Size = Line.size();
    while (Size != 0 && isSpace(Line[Size - 1]))
      --Size;
    Line = Line.take_front(Size);
    if (!Terminated && Line.contains('\r')) {
      Damage.skip(Number, "lines end in a bare CR; convert them to LF");
      Judged = true;
    } else if (!Line.empty()) {
      return true;
    } else {
      noteUselessLine();
    }
  }
  if (!std::exchange(Finished, true) && !Failure)
    noteEnd();
  return false;
}

StringRef LineReader::ahead(size_t Size) {
  while (In.buffered().size() < Size && !Failure && fill())
    ;
  return In.buffered();
}

void LineReader::pass(LineSpan Sound) {
  In.consume(Sound.Bytes);
  CleanBytes -= std::min(CleanBytes, Sound.Bytes);
  Number += Sound.Lines;
}

void LineReader::noteUselessLine() {
  if (Number > LastUseless + 1)
    FirstUseless = Number;
  LastUseless = Number;
  limitUselessLines(FirstUseless);
}

void LineReader::limitUselessLines(uint64_t First) {
  if (Number >= First + MaxUselessLines && !Failure)
    Failure = Damage.describe(
        First, "more than " + Twine(MaxUselessLines) +
                   " lines from here on are damaged or blank; giving up");
}

void LineReader::noteEnd() {
  if (Terminated && In.isCutOff())
    Damage.warn(Number + 1, "the compressed data is cut off");
  else if (Terminated || Judged)
    return;
  else if (Padded)
    Damage.warn(Number, "the file ends in NUL bytes, so it may be cut off");
  else
    Damage.warn(Number, "no line feed ends the file, so it may be cut off");
}

void LineReader::skip(const Twine &Cause) {
  Judged = true;
  noteUselessLine();
  Damage.skip(Number, Terminated ? Cause : "the file is cut off: " + Cause);
}

Error LineReader::takeError() {
  return Failure ? failure(*Failure) : Error::success();
}

std::string quoteForMessage(StringRef Text) {
  constexpr size_t Shown = 60;
  std::string Quoted = "'";
  raw_string_ostream(Quoted).write_escaped(Text.take_front(Shown), true);
  return Quoted + (Text.size() > Shown ? "...'" : "'");
}

} // namespace hotweave
