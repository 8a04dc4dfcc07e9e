hotweave_add_executable(hotweave
  Check.cpp
  Diff.cpp
  Doctor.cpp
  Evaluate.cpp
  Flags.cpp
  Main.cpp
  Merge.cpp
  Optimize.cpp
  Record.cpp
  Report.cpp
  Show.cpp
  Subcommand.cpp
  Verify.cpp
  LIBRARIES HotweaveRecord HotweaveRelink HotweaveReport HotweaveSamples HotweaveShow)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS HOTWEAVE_VERSION="${PROJECT_VERSION}")
add_dependencies(hotweave Hotweave)

# The merge-fdata link has a folder of its own, so that it shadows BOLT's tool
# only for those who put that folder on their PATH.
set(drop_in_dir "${PROJECT_BINARY_DIR}/libexec/hotweave")
file(MAKE_DIRECTORY "${drop_in_dir}")
file(CREATE_LINK ../../bin/hotweave "${drop_in_dir}/merge-fdata" SYMBOLIC)
