// Puts lists into the sorted, duplicate-free form that profiles keep them in.

#ifndef HOTWEAVE_PROFILE_SUPPORT_SORTING_H
#define HOTWEAVE_PROFILE_SUPPORT_SORTING_H

#include "llvm/ADT/STLExtras.h"
#include <vector>

namespace hotweave {

template <typename T> void sortDistinct(std::vector<T> &Items) {
  llvm::sort(Items);
  Items.erase(llvm::unique(Items), Items.end());
}

/// Sorts \p Items by key, and folds each run of equal keys into one item.
template <typename T, typename KeyFn, typename FoldFn>
void sortAndFold(std::vector<T> &Items, KeyFn Key, FoldFn Fold) {
  auto Less = [&](const T &A, const T &B) { return Key(A) < Key(B); };
  if (!llvm::is_sorted(Items, Less))
    llvm::sort(Items, Less);
  size_t Kept = 0;
  for (size_t I = 0; I < Items.size(); ++I) {
    if (Kept > 0 && !Less(Items[Kept - 1], Items[I]))
      Fold(Items[Kept - 1], Items[I]);
    else if (Kept++ != I)
      Items[Kept - 1] = std::move(Items[I]);
  }
  Items.resize(Kept);
}

} // namespace hotweave

#endif
