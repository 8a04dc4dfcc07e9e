hotweave_add_library(HotweaveRecord
  Modes.cpp
  Quality.cpp
  TimeTally.cpp
  Workload.cpp
  exact/CountFolder.cpp
  exact/ExactRecorder.cpp
  perf/PerfEvents.cpp
  perf/PerfRecorder.cpp
  process/FileCatalog.cpp
  process/LoadedElf.cpp
  process/PerfAccess.cpp
  process/ProcessMemory.cpp
  process/ProcessTree.cpp
  trace/Burst.cpp
  trace/Census.cpp
  trace/CodeMap.cpp
  trace/Holding.cpp
  trace/Ledger.cpp
  trace/LoopSpeeds.cpp
  trace/simulator/MemoryImage.cpp
  trace/Pacer.cpp
  trace/Tally.cpp
  trace/TraceRecorder.cpp
  trace/Tracer.cpp
  trace/Visit.cpp
  trace/kernel/EventSet.cpp
  trace/kernel/PerfEvent.cpp
  trace/kernel/Ring.cpp
  trace/kernel/Scheduling.cpp
  trace/kernel/Trap.cpp
  trace/kernel/Watchers.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_sources(HotweaveRecord PRIVATE
    trace/simulator/x86/CodeCache.cpp
    trace/simulator/x86/DataFlow.cpp
    trace/simulator/x86/Interpreter.cpp
    trace/simulator/x86/Machine.cpp
    trace/simulator/x86/Recipe.cpp
    trace/simulator/x86/Registers.cpp
    trace/simulator/x86/Simulator.cpp
    trace/simulator/x86/Translator.cpp)
  # Many virtual machines turn off the prediction of indirect branches.
  set_property(SOURCE trace/simulator/x86/Interpreter.cpp PROPERTY COMPILE_OPTIONS -fno-jump-tables)
else()
  target_sources(HotweaveRecord PRIVATE trace/simulator/OtherProcessor.cpp)
endif()
target_link_libraries(HotweaveRecord PUBLIC HotweaveBinding HotweavePerf)
