// What two builds of a function can both be seen to pass, and the ways between
// those places in one of them.

#ifndef HOTWEAVE_LAYOUT_MATCHING_LANDMARKS_H
#define HOTWEAVE_LAYOUT_MATCHING_LANDMARKS_H

#include "layout/counts/FlowGraph.h"
#include "llvm/ADT/DenseMap.h"
#include <array>
#include <optional>

namespace hotweave {

/// A probe that both builds have. It is equal for all copies, in both.
using Landmark = uint64_t;

/// For each node, the landmarks in it, in their order.
using Landmarks = std::vector<llvm::SmallVector<Landmark, 2>>;

/// Those of \p Old, and those of \p New.
std::array<Landmarks, 2> sharedLandmarks(const FunctionProfile &Old,
                                         const FunctionProfile &New);

/// A node, and how many of its landmarks have been passed.
using Place = std::pair<uint32_t, uint32_t>;

/// The place just past each landmark that has only one copy.
llvm::DenseMap<Landmark, Place> uniquePlaces(const Landmarks &Marks);

class Wayfinder {
public:
  /// The counts and odds of \p Flow say which of two ways is likelier.
  Wayfinder(const FlowGraph &Flow, const Landmarks &Marks);

  /// Takes the likeliest way from \p From to just past a nearby \p Goal, and
  /// calls \p Cross for each of its edges. Returns where it ends, if it exists.
  std::optional<Place> walk(Place From, Landmark Goal,
                            llvm::function_ref<void(uint32_t Jump)> Cross);

private:
  /// The likeliest ways from one place, as a tree whose root is step 0.
  struct Ways {
    struct Step {
      uint32_t Before = 0, Jump = 0;
    };
    std::vector<Step> Steps;
    /// For each landmark, the step that reaches it and the place past it.
    llvm::DenseMap<Landmark, std::pair<uint32_t, Place>> Ends;
  };

  Ways explore(Place From) const;

  const FlowGraph &Flow;
  const Landmarks &Marks;
  std::vector<double> Chance;
  llvm::DenseMap<Place, Ways> Explored;
};

} // namespace hotweave

#endif
