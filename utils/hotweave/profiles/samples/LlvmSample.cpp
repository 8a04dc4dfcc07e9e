#include "utils/hotweave/profiles/samples/LlvmSample.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "profile/support/ScratchFolder.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/profiles/DebugInfo.h"
#include "utils/hotweave/profiles/samples/CodeCounts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

/// LLVM adds 1 to every branch weight, which would blur a recording's small
/// counts, and cuts weights off at 32 bits, which would level its large ones.
static constexpr double UsualScale = 20, LargestCount = 1e9;
/// Start-up code and the like never have line tables, and are worth no warning.
static constexpr double MinShareDescribed = 0.95;

static bool hasSection(const Binary &File, StringRef Name) {
  return any_of(File.object().sections(), [&](object::SectionRef Section) {
    return expectedToOptional(Section.getName()) == Name;
  });
}

/// LLVM passes over a missing `.dwo` file without a word.
static void checkSplitFile(DWARFContext &Debug, uint64_t Address) {
  DWARFUnit *Unit = Debug.getCompileUnitForCodeAddress(Address);
  if (!Unit || !Unit->getDWOId() ||
      Unit->getNonSkeletonUnitDIE() != Unit->getUnitDIE())
    return;
  StringRef Name = dwarf::toStringRef(Unit->getUnitDIE().find(
      {dwarf::DW_AT_dwo_name, dwarf::DW_AT_GNU_dwo_name}));
  Debug.getRecoverableErrorHandler()(failure(
      "its split debug file '" + Name + "' is missing or of another build"));
}

/// For each block, a byte that says whether its function's first line is known.
/// Damage is a warning, unless it leaves nothing known or crashes the parser.
static Expected<std::string> findStartLines(const CodeCounts &Counts,
                                            const Binary &File) {
  auto Read = readDebugInfo(File, [&](DWARFContext &Debug, raw_ostream &Out) {
    for (auto [First, Last] : make_first_range(Counts.Blocks)) {
      DIInliningInfo Frames = Debug.getInliningInfoForAddress({First});
      bool IsKnown = Frames.getNumberOfFrames() && Frames.getFrame(0).StartLine;
      if (!IsKnown)
        checkSplitFile(Debug, First);
      Out << char(IsKnown);
    }
  });
  if (!Read)
    return Read.takeError();
  if (!Read->Damage.empty()) {
    std::string Damage = Read->Path + ": damaged debug info: " + Read->Damage;
    if (Read->Crashed || !is_contained(Read->Findings, char(true)))
      return failure(Damage);
    reportWarning(Damage);
  }
  return std::move(Read->Findings);
}

/// A profile counts lines from the start of their function. Plain
/// `-gline-tables-only` leaves that line out, and llvm-profgen would then write
/// a profile that fits nothing.
static Error checkLineTables(const CodeCounts &Counts, StringRef StartLines,
                             const Binary &File) {
  double Described = 0, Total = 0;
  for (auto [Count, HasStart] :
       zip_equal(make_second_range(Counts.Blocks), StartLines)) {
    if (HasStart)
      Described += Count;
    Total += Count;
  }
  constexpr StringLiteral Advice =
      "; compile with '-gline-tables-only -fdebug-info-for-profiling' or with "
      "'-gline-tables-only -fpseudo-probe-for-profiling', and do not strip it";
  if (Described == 0)
    return failure(File.path() +
                   " has neither pseudo-probes nor line tables "
                   "that say where its functions start" +
                   Advice);
  if (Described < MinShareDescribed * Total)
    reportWarning(formatv("{0}: {1:p1} of the counts are in code without line "
                          "tables for profiling{2}",
                          File.path(), 1 - Described / Total, Advice));
  return Error::success();
}

static Error checkSourceInfo(const CodeCounts &Counts, const Binary &File) {
  // llvm-profgen reads the debug info even if there are pseudo-probes.
  Expected<std::string> StartLines = findStartLines(Counts, File);
  if (!StartLines)
    return StartLines.takeError();
  if (!hasSection(File, ".pseudo_probe"))
    return checkLineTables(Counts, *StartLines, File);
  if (!hasSection(File, ".debug_line"))
    reportWarning(File.path() +
                  " has no line tables. Pseudo-probes cover calls and inlined "
                  "code only if it was compiled with '-gline-tables-only'");
  return Error::success();
}

/// What llvm-profgen calls an unsymbolized profile: the number of ranges, a
/// line of `first-last:count` for each, and then the same for `from->to:count`.
static void writeUnsymbolized(const CodeCounts &Counts, raw_ostream &Out) {
  double Scale = UsualScale;
  for (double Count : make_second_range(Counts.Blocks))
    Scale = std::min(Scale, LargestCount / Count);
  auto WriteList = [&](const CodeCounts::ByAddresses &List, StringRef Between) {
    auto Ran = make_filter_range(List, [](auto &Each) { return Each.second; });
    Out << range_size(Ran) << '\n';
    for (const auto &[Ends, Count] : Ran)
      Out << formatv("{0:x-}{1}{2:x-}:{3}\n", Ends.first, Between, Ends.second,
                     std::max<uint64_t>(toCount(Count * Scale), 1));
  };
  WriteList(Counts.Blocks, "-");
  WriteList(Counts.Calls, "->");
}

static Expected<std::unique_ptr<MemoryBuffer>>
symbolize(const CodeCounts &Counts, const Binary &File) {
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave", sys::fs::owner_all))
    return Cause;
  std::string Input = Scratch.path() + "/addresses";
  if (Error Cause = writeOutput(Input, [&](raw_ostream &Out) {
        writeUnsymbolized(Counts, Out);
        return Error::success();
      }))
    return Cause;
  std::string Output = Scratch.path() + "/profile";
  Words Command = {HOTWEAVE_PROFGEN,
                   "--binary=" + File.path().str(),
                   "--unsymbolized-profile=" + Input,
                   "--use-offset=0",
                   "--format=extbinary",
                   "--output=" + Output};
  if (!File.debugPath().empty())
    Command.push_back("--debug-binary=" + File.debugPath().str());
  if (Error Cause = Subprocess::run(Command).takeError())
    return createFileError(File.path(), std::move(Cause));
  return errorOrToExpected(MemoryBuffer::getFile(Output));
}

Error writeLlvmSample(StringRef Path, const RawProfile &Raw,
                      StringRef BinaryPath, StringRef DebugPath) {
  if (Path == "-" && outs().is_displayed())
    return failure("will not write a binary profile to a terminal; use -o");
  std::unique_ptr<Binary> File;
  if (Error Cause = Binary::open(BinaryPath, {DebugPath.str()}).moveInto(File))
    return Cause;
  if (!File->debugFileProblem().empty() && !hasSection(*File, ".debug_line"))
    return failure("'" + BinaryPath + "' has no line tables of its own, and " +
                   File->debugFileProblem());
  Expected<CodeCounts> Counts = countCode(Raw, *File);
  if (!Counts)
    return Counts.takeError();
  if (Error Cause = checkSourceInfo(*Counts, *File))
    return Cause;
  std::unique_ptr<MemoryBuffer> Bytes;
  if (Error Cause = symbolize(*Counts, *File).moveInto(Bytes))
    return Cause;
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << Bytes->getBuffer();
    return Error::success();
  });
}

} // namespace hotweave
