// A mutex with priority inheritance. A real-time watcher may preempt the main
// thread while that holds the lock, and must not then wait until a crowded
// processor gets round to the main thread again.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_INHERITINGMUTEX_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_INHERITINGMUTEX_H

#include <pthread.h>

namespace hotweave {

class InheritingMutex {
public:
  InheritingMutex() {
    pthread_mutexattr_t Attributes;
    pthread_mutexattr_init(&Attributes);
    pthread_mutexattr_setprotocol(&Attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&Mutex, &Attributes);
  }
  InheritingMutex(const InheritingMutex &) = delete;
  ~InheritingMutex() { pthread_mutex_destroy(&Mutex); }

  void lock() { pthread_mutex_lock(&Mutex); }
  void unlock() { pthread_mutex_unlock(&Mutex); }

private:
  pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
};

} // namespace hotweave

#endif
