// Offers a module's object to the link's cache, with the decisions behind it.
// An object that depends on anything outside the cache's key is not offered.

#ifndef HOTWEAVE_PASSES_CACHE_KEPTOBJECT_H
#define HOTWEAVE_PASSES_CACHE_KEPTOBJECT_H

#include "passes/cache/LinkCache.h"

namespace llvm {
class AsmPrinter;
} // namespace llvm

namespace hotweave {

class KeptObject {
public:
  KeptObject(const LinkCache &Cache, llvm::AsmPrinter &Printer,
             const ModuleFacts &Facts)
      : Cache(Cache), Printer(Printer), Log(Facts) {}

  void add(const FunctionFacts &Function, const Decision &Made) {
    Log.add(Function, Made);
  }
  /// Call this after the assembly printer has emitted all of \p M.
  llvm::Error offer(const llvm::Module &M) const;

private:
  const LinkCache &Cache;
  llvm::AsmPrinter &Printer;
  DecisionLog Log;
};

} // namespace hotweave

#endif
