# A cache file for a clang that Hotweave lays out: cmake -C Hotweave.cmake LLVM.
# It builds a clang that can be recorded or, with -DHOTWEAVE_PROFILE=FILE, the
# optimised one. The driver beside it runs every stage. Any -D overrides these.

set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(LLVM_ENABLE_PROJECTS clang CACHE STRING "")
set(LLVM_ENABLE_LTO Thin CACHE STRING "")
set(LLVM_USE_LINKER lld CACHE STRING "")
set(LLVM_INCLUDE_BENCHMARKS OFF CACHE BOOL "")
set(LLVM_INCLUDE_EXAMPLES OFF CACHE BOOL "")
set(LLVM_INCLUDE_TESTS OFF CACHE BOOL "")

set(HOTWEAVE_TARGET clang CACHE STRING "The executable to lay out")
set(HOTWEAVE_PROFILE "" CACHE FILEPATH "Its .hwp profile; empty for the baseline")
set(HOTWEAVE_GUIDE "" CACHE FILEPATH "Its guide, if any")
set(HOTWEAVE_PROBES OFF CACHE BOOL "Let a recording be a guide")
set(HOTWEAVE_TRAIN "" CACHE STRING "A command to record during the link, as a list")
set(HOTWEAVE_MODE auto CACHE STRING "How to record that command")
set(HOTWEAVE_GUIDED OFF CACHE BOOL "Record a guide with that command first")
set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES "${CMAKE_CURRENT_LIST_DIR}/Hook.cmake" CACHE STRING "")
