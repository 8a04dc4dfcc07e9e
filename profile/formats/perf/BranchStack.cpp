// An entry is `0xFROM/0xTO/prediction/transaction/abort/cycles`. Newer releases
// of perf add `/type` and `/speculation`. With `-F dso` each address is
// followed by `(file)`, which newer releases set off with a space.

#include "profile/formats/perf/BranchStack.h"
#include "profile/formats/LineReader.h"
#include "llvm/ADT/StringExtras.h"
#include <linux/perf_event.h>

using namespace llvm;

namespace hotweave {

static constexpr uint64_t KernelStart = 0xffff800000000000;
static constexpr StringLiteral Blanks = " \t";
static constexpr StringLiteral WholeStackAdvice =
    "layout needs every taken branch: record with 'perf record -j any,u'";

size_t findBranchStack(StringRef Line) {
  for (StringRef Rest = Line.ltrim(Blanks); !Rest.empty();) {
    auto [Word, After] = getToken(Rest, Blanks);
    if (Word.starts_with_insensitive("0x") &&
        (Word.contains('/') || Word.contains('(') ||
         (After.starts_with(" (") && After.contains_insensitive(")/0x"))))
      return Line.size() - Rest.size();
    Rest = After.ltrim(Blanks);
  }
  return Line.size();
}

static bool isPrediction(StringRef Field) {
  Field.consume_back_insensitive("N");
  return Field == "-" || Field.equals_insensitive("M") ||
         Field.equals_insensitive("P");
}

/// A file's name may hold anything, so it ends only where a field follows.
static void skipFileName(StringRef &Text) {
  for (size_t End = Text.find(")/"); End != StringRef::npos;
       End = Text.find(")/", End + 1)) {
    StringRef Next = Text.drop_front(End + 2);
    if (Next.starts_with_insensitive("0x") ||
        isPrediction(Next.split('/').first)) {
      Text = Text.drop_front(End + 1);
      return;
    }
  }
}

static bool consumeAddress(StringRef &Text, uint64_t &Address) {
  if (!Text.consume_front_insensitive("0x") || Text.consumeInteger(16, Address))
    return false;
  if (Text.starts_with("(") || Text.starts_with(" ("))
    skipFileName(Text);
  return Text.consume_front("/");
}

Expected<BranchStack> parseBranchStack(StringRef Text) {
  BranchStack Stack;
  while (!Text.empty()) {
    StringRef Start = Text;
    StackEntry Entry;
    bool HasAddresses =
        consumeAddress(Text, Entry.From) && consumeAddress(Text, Entry.To);
    auto [Flags, Rest] = getToken(Text, Blanks);
    StringRef Prediction = Flags.split('/').first;
    if (!HasAddresses || !isPrediction(Prediction))
      return failure("bad branch " +
                     quoteForMessage(getToken(Start, Blanks).first));
    Entry.Mispredicted = Prediction.starts_with_insensitive("M");
    Entry.Taken = !Prediction.ends_with_insensitive("N");
    // AMD's processors also record branches of a path that was mispredicted.
    bool Ran = !Flags.ends_with_insensitive("/SPEC_WRONG_PATH");
    if (Ran && Entry.From < KernelStart && Entry.To < KernelStart)
      Stack.push_back(Entry);
    Text = Rest.ltrim(Blanks);
  }
  return Stack;
}

static void countBranch(const StackEntry &Entry, FilePlace From, FilePlace To) {
  if (From.File && Entry.Taken)
    From.File->Counts.addBranch(From.Offset, To.seenFrom(From.File), 1,
                                Entry.Mispredicted);
  else if (From.File)
    From.File->Counts.addRun(From.Offset, To.seenFrom(From.File), 1);
  if (To.File && To.File != From.File && Entry.Taken)
    To.File->Counts.addBranch(AddressProfile::Outside, To.Offset, 1,
                              Entry.Mispredicted);
}

void countBranchStack(ArrayRef<StackEntry> Stack, const AddressSpace &Space) {
  SmallVector<RecordedFile *, 4> Reached;
  std::optional<FilePlace> RunEnd;
  for (const StackEntry &Entry : Stack) {
    FilePlace From = Space.locate(Entry.From), To = Space.locate(Entry.To);
    countBranch(Entry, From, To);
    if (RunEnd && To.File) {
      To.File->Counts.addReturn(From.seenFrom(To.File), To.Offset, 1);
      To.File->Counts.addRun(To.Offset, RunEnd->seenFrom(To.File), 1);
    }
    RunEnd = From;
    for (RecordedFile *File : {From.File, To.File})
      if (File && !is_contained(Reached, File))
        Reached.push_back(File);
  }
  for (RecordedFile *File : Reached)
    ++File->Samples;
}

/// \p Filter is names joined by `|`, or in older releases a number.
static bool keepsEveryBranch(StringRef Filter) {
  if (uint64_t Bits = 0; !Filter.getAsInteger(0, Bits))
    return Bits == 0 || ((Bits & PERF_SAMPLE_BRANCH_ANY) != 0 &&
                         (Bits & PERF_SAMPLE_BRANCH_CALL_STACK) == 0);
  return is_contained(split(Filter, '|'), "ANY") &&
         !is_contained(split(Filter, '|'), "CALL_STACK");
}

Error checkBranchFilters(StringRef Events) {
  for (StringRef Rest : drop_begin(split(Events, "branch_sample_type"))) {
    StringRef Filter = getToken(Rest, ":=, \r\n").first;
    if (!keepsEveryBranch(Filter))
      return failure("its branch stacks were filtered (" + Filter +
                     "), as by --call-graph lbr or -j any_call; " +
                     WholeStackAdvice);
  }
  return Error::success();
}

/// Interrupts break a few straight runs in any recording, but a filter breaks
/// most of them. A filter that keeps only calls is recognised separately.
Error checkStacksAreWhole(const CodeFit &Fit) {
  if (Fit.Calls != 0 && Fit.OtherBranches == 0 &&
      Fit.WholeRuns + Fit.BrokenRuns != 0)
    return failure("its branch stacks hold only calls, as with --call-graph "
                   "lbr or -j any_call; " +
                   WholeStackAdvice);
  // A recording of another build has broken runs too, but then its branches do
  // not fit the code either.
  uint64_t Branches = Fit.Calls + Fit.OtherBranches;
  if (Fit.BrokenRuns > Fit.WholeRuns / 2 && Fit.Mismatched <= Branches)
    return failure("its branch stacks skip taken branches, as with a filter "
                   "such as -j cond or -j any_call; " +
                   WholeStackAdvice);
  return Error::success();
}

} // namespace hotweave
