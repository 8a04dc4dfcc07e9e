hotweave_add_library(HotweaveRecord
  ExactRecorder.cpp
  PerfRecorder.cpp
  ProcessTree.cpp
  Quality.cpp
  Workload.cpp
  trace/TraceRecorder.cpp)
target_link_libraries(HotweaveRecord PUBLIC HotweavePerf)
set_property(SOURCE ExactRecorder.cpp PROPERTY COMPILE_DEFINITIONS
  HOTWEAVE_BOLT="${LLVM_TOOLS_BINARY_DIR}/llvm-bolt")
