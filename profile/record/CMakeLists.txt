hotweave_add_library(HotweaveRecord
  ExactRecorder.cpp
  FileCatalog.cpp
  LoadedElf.cpp
  Modes.cpp
  PerfEvents.cpp
  PerfRecorder.cpp
  ProcessTree.cpp
  Quality.cpp
  Workload.cpp
  trace/Burst.cpp
  trace/CodeMap.cpp
  trace/MemoryImage.cpp
  trace/Pacer.cpp
  trace/Tally.cpp
  trace/TraceRecorder.cpp
  trace/Tracee.cpp
  trace/Transfer.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_sources(HotweaveRecord PRIVATE trace/X86_64.cpp)
else()
  target_sources(HotweaveRecord PRIVATE trace/OtherProcessor.cpp)
endif()
target_link_libraries(HotweaveRecord PUBLIC HotweavePerf)
set_property(SOURCE ExactRecorder.cpp PROPERTY COMPILE_DEFINITIONS
  HOTWEAVE_BOLT="${LLVM_TOOLS_BINARY_DIR}/llvm-bolt")
