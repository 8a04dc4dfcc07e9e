// Works out from a linked binary what became of each profiled function.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_VERIFY_VERIFICATION_H
#define HOTWEAVE_UTILS_HOTWEAVE_VERIFY_VERIFICATION_H

#include "profile/Profile.h"
#include "profile/binding/BlockMap.h"
#include "llvm/Support/CommandLine.h"
#include <array>
#include <optional>

namespace hotweave {

/// Calls that a guide counts as hot, and those that a guided build has changed.
struct HotCalls {
  enum Kind { Inlined, Promoted };

  double All = 0, Done = 0;

  void add(double Count, bool IsDone) {
    All += Count;
    Done += IsDone ? Count : 0;
  }
  double share() const { return Done / All; }
};

struct Verdict {
  enum Kind { Applied, Stale, Skipped };

  Kind Status = Skipped;
  std::string Reason;
  /// What to check if this is what happened to most of the profile.
  llvm::StringRef LikelyCause;
  const FunctionProfile *Function = nullptr;
  /// Its share of the profile.
  double Share = 0;
  /// Where it starts in the binary; zero if it is not there.
  uint64_t Address = 0;
  /// Whether it lies where the function order put it. Not set for a guide.
  std::optional<bool> IsOrdered;
  /// By HotCalls::Kind. Set only for a guide.
  std::array<HotCalls, 2> Calls;
};

/// Fails on a binary that cannot be verified.
llvm::Expected<BlockMap> readMap(const Binary &File);

/// One verdict for each function with counts, largest share first.
std::vector<Verdict> verifyLayout(const Profile &Bound, const BlockMap &Map);

/// The same for a profile that was given as a guide.
llvm::Expected<std::vector<Verdict>> verifyGuide(const Profile &Bound,
                                                 const BlockMap &Map);

struct Total {
  double Share = 0;
  uint64_t Functions = 0;
};

/// Both are indexed by Verdict::Kind.
constexpr std::array<llvm::StringLiteral, 3> StatusNames = {"applied", "stale",
                                                            "skipped"};
std::array<Total, 3> totalsOf(llvm::ArrayRef<Verdict> Verdicts);
/// The functions that are where the order put them; nothing for a guide.
std::optional<Total> orderedTotal(llvm::ArrayRef<Verdict> Verdicts);
std::array<HotCalls, 2> hotCallTotals(llvm::ArrayRef<Verdict> Verdicts);
void printTotals(llvm::ArrayRef<Verdict> Verdicts, llvm::raw_ostream &Out);

constexpr double DefaultMinShare = 0.5;

/// Reads a fraction or, above 1, a percentage.
struct ShareParser : llvm::cl::parser<double> {
  using parser::parser;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-*): cl::opt calls this.
  bool parse(llvm::cl::Option &Option, llvm::StringRef Name,
             llvm::StringRef Text, double &Share);
};

/// Fails, naming the likely cause, if less than \p Required took effect.
llvm::Error requireShare(llvm::ArrayRef<Verdict> Verdicts, double Required,
                         llvm::StringRef BinaryPath);

} // namespace hotweave

#endif
