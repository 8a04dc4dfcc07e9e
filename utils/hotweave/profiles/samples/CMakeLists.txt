hotweave_add_library(HotweaveSamples
  CodeCounts.cpp
  LlvmSample.cpp
  RecoveredFunction.cpp)
target_link_libraries(HotweaveSamples PUBLIC HotweaveBinary HotweaveCounts PRIVATE LLVMDebugInfoDWARF)
set_property(SOURCE LlvmSample.cpp PROPERTY COMPILE_DEFINITIONS
  HOTWEAVE_PROFGEN="${LLVM_TOOLS_BINARY_DIR}/llvm-profgen")
