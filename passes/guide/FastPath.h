// Partial inlining: finds the part of a function that is worth copying into a
// caller, and makes a body of that part alone.
//
// Many functions test for a common case, and change nothing until they know
// that they have it. Where such a test fails, the partial body simply calls the
// whole function, which starts again from its top. That is called a restart. It
// needs no new function and passes no state, so the rest of the code stays in
// one place however many callers take the fast path.

#ifndef HOTWEAVE_PASSES_GUIDE_FASTPATH_H
#define HOTWEAVE_PASSES_GUIDE_FASTPATH_H

#include "llvm/IR/PassManager.h"
#include <map>

namespace hotweave {

class FastPaths {
public:
  /// \p Whole must not change while this object lives.
  FastPaths(llvm::Function &Whole, llvm::FunctionAnalysisManager &Analyses);
  FastPaths(const FastPaths &) = delete;
  FastPaths &operator=(const FastPaths &) = delete;
  /// Takes the partial bodies out of the module again.
  ~FastPaths();

  struct Choice {
    /// The function itself, or a partial body that lives as long as this
    /// object.
    llvm::Function *Body;
    /// What the restarts cost for each call, in calls.
    double Loss;
  };
  /// The best body to inline where each instruction that is copied costs as
  /// much as \p Price of the calls that are made there.
  Choice choose(double Price);

private:
  /// One block. They are listed so that each follows its immediate dominator.
  struct Part {
    llvm::BasicBlock *Block;
    size_t Dominator;
    double Instructions;
    /// The loss from restarting here, or infinity if that would be wrong.
    double Loss;
  };

  llvm::Function *makeBody(llvm::ArrayRef<size_t> Restarts) const;

  llvm::Function &Whole;
  llvm::FunctionAnalysisManager &Analyses;
  std::vector<Part> Parts;
  /// By the parts at which they restart.
  std::map<std::vector<size_t>, llvm::Function *> Bodies;
};

} // namespace hotweave

#endif
