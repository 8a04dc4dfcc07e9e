# This goes into users' programs, so it takes none of the project's options. It
# is marked as fit for branch protection, or a link with it would lose that.
add_library(HotweaveRuntime STATIC
  runtime/AllocatorStart.cpp
  runtime/GlibcHeap.cpp
  runtime/HugeCode.cpp
  runtime/JemallocHeap.cpp
  runtime/MimallocHeap.cpp
  runtime/TcmallocHeap.cpp)
target_compile_features(HotweaveRuntime PRIVATE cxx_std_17)
target_include_directories(HotweaveRuntime PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(HotweaveRuntime PRIVATE
  -O2 -g0 -fPIC -fvisibility=hidden -fno-exceptions -fno-lto -fno-sanitize=all
  $<IF:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>,-fcf-protection,-mbranch-protection=standard>)
set_target_properties(HotweaveRuntime PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

# A compiler cache would not notice when the embedded archive changes.
set(runtime_file "${CMAKE_CURRENT_BINARY_DIR}/libHotweaveRuntime.a")
add_library(HotweaveRuntimeArchive STATIC RuntimeArchive.cpp)
add_dependencies(HotweaveRuntimeArchive HotweaveRuntime)
set_source_files_properties(RuntimeArchive.cpp PROPERTIES OBJECT_DEPENDS "${runtime_file}")
target_compile_definitions(HotweaveRuntimeArchive PRIVATE HOTWEAVE_RUNTIME_FILE="${runtime_file}")
target_link_libraries(HotweaveRuntimeArchive PRIVATE HotweaveOptions)
set_target_properties(HotweaveRuntimeArchive PROPERTIES CXX_COMPILER_LAUNCHER "")

hotweave_add_library(HotweaveTune
  LoadedFiles.cpp
  Observation.cpp
  Obstacles.cpp
  Remedy.cpp
  RestOfTime.cpp
  Search.cpp
  TunedLink.cpp
  UsualOutput.cpp)
target_link_libraries(HotweaveTune PUBLIC HotweaveLink HotweaveMeasure HotweaveRecord
  HotweaveRuntimeArchive HotweaveUserProfiles)
