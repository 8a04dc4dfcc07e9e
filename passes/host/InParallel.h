#ifndef HOTWEAVE_PASSES_HOST_INPARALLEL_H
#define HOTWEAVE_PASSES_HOST_INPARALLEL_H

#include "llvm/Support/Error.h"
#include "llvm/Support/ThreadPool.h"
#include <mutex>

namespace hotweave {

/// Calls \p Work for each number below \p Count, and returns the first failure.
/// The threads are its own, since the host's may have stopped or not started.
inline llvm::Error inParallel(size_t Count,
                              llvm::function_ref<llvm::Error(size_t)> Work) {
  std::mutex Guard;
  llvm::Error First = llvm::Error::success();
  llvm::DefaultThreadPool Threads;
  for (size_t Number = 0; Number < Count; ++Number)
    Threads.async([&, Number] {
      llvm::Error Cause = Work(Number);
      std::scoped_lock Held(Guard);
      if (First)
        llvm::consumeError(std::move(Cause));
      else
        First = std::move(Cause);
    });
  Threads.wait();
  return First;
}

} // namespace hotweave

#endif
