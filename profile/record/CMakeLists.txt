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
  trace/Alarm.cpp
  trace/Burst.cpp
  trace/CodeMap.cpp
  trace/LoopSpeeds.cpp
  trace/MemoryImage.cpp
  trace/Pacer.cpp
  trace/SystemCalls.cpp
  trace/Tally.cpp
  trace/ThreadPicker.cpp
  trace/ThreadStatus.cpp
  trace/TraceRecorder.cpp
  trace/Tracee.cpp
  trace/Tracer.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_sources(HotweaveRecord PRIVATE
    trace/x86/Machine.cpp
    trace/x86/Registers.cpp
    trace/x86/Simulator.cpp
    trace/x86/Translator.cpp)
else()
  target_sources(HotweaveRecord PRIVATE trace/OtherProcessor.cpp)
endif()
target_link_libraries(HotweaveRecord PUBLIC HotweavePerf)
set_property(SOURCE ExactRecorder.cpp PROPERTY COMPILE_DEFINITIONS
  HOTWEAVE_BOLT="${LLVM_TOOLS_BINARY_DIR}/llvm-bolt")
