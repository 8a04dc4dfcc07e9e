# What `hotweave` and `hotweave-record` share.
hotweave_add_library(HotweaveCommandLine
  RecordOptions.cpp
  Subcommand.cpp)
target_link_libraries(HotweaveCommandLine PUBLIC HotweaveTrain)

hotweave_add_executable(hotweave
  Build.cpp
  Check.cpp
  Diff.cpp
  Doctor.cpp
  Evaluate.cpp
  Flags.cpp
  LaunchOptions.cpp
  Main.cpp
  Merge.cpp
  Optimize.cpp
  Record.cpp
  Report.cpp
  Show.cpp
  TrainingOptions.cpp
  Verify.cpp
  LIBRARIES HotweaveCommandLine HotweaveProject HotweaveReport HotweaveSamples HotweaveShow
    HotweaveTune)
set_property(SOURCE Main.cpp RecorderMain.cpp
  PROPERTY COMPILE_DEFINITIONS HOTWEAVE_VERSION="${PROJECT_VERSION}")
add_dependencies(hotweave Hotweave)

# The recorder alone, for machines that have neither LLVM nor our C library.
if(HOTWEAVE_STATIC_RECORDER AND NOT HOTWEAVE_SANITIZE)
  hotweave_add_static_executable(hotweave-record RecorderMain.cpp LIBRARIES HotweaveCommandLine)
else()
  hotweave_add_executable(hotweave-record RecorderMain.cpp LIBRARIES HotweaveCommandLine)
endif()

# The merge-fdata link has a folder of its own, so that it shadows BOLT's tool
# only for those who put that folder on their PATH.
set(drop_in_dir "${PROJECT_BINARY_DIR}/libexec/hotweave")
file(MAKE_DIRECTORY "${drop_in_dir}")
file(CREATE_LINK ../../bin/hotweave "${drop_in_dir}/merge-fdata" SYMBOLIC)

# Like it, these are the one executable under other names; see Main.cpp.
foreach(name hotweave-distributor hotweave-rustc)
  file(CREATE_LINK ../../bin/hotweave "${drop_in_dir}/${name}" SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(name hotweave-cc hotweave-c++ cargo-hotweave)
  file(CREATE_LINK hotweave "${PROJECT_BINARY_DIR}/bin/${name}" SYMBOLIC)
endforeach()
