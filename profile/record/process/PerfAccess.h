// Opening a perf event, and whether this user may.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_PERFACCESS_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_PERFACCESS_H

#include "profile/record/process/Descriptor.h"

#include <linux/perf_event.h>

namespace hotweave {

constexpr int OwnThread = 0, AnyCpu = -1;

/// An event of that type that leaves out the kernel, as it must for an ordinary
/// user where perf_event_paranoid is 2.
perf_event_attr userEvent(uint32_t Type, uint64_t Config = 0);

/// Leaves the cause in errno if it fails.
Descriptor openPerfEvent(const perf_event_attr &Event, pid_t Thread, int Cpu);

/// Whether perf_event_open failed for a lack of rights.
bool isForbidden(int Errno);

} // namespace hotweave

#endif
