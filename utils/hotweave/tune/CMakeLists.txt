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

add_library(HotweaveRuntimeArchive STATIC RuntimeArchive.cpp)
hotweave_embed(HotweaveRuntimeArchive RuntimeArchive.cpp HotweaveRuntime)
target_link_libraries(HotweaveRuntimeArchive PRIVATE HotweaveOptions)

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
