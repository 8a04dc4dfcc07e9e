target_sources(hotweave PRIVATE
  Check.cpp
  Combine.cpp
  Diff.cpp
  Merge.cpp
  Reporter.cpp)
target_link_libraries(hotweave PRIVATE HotweaveMerge)

# The merge-fdata link has a folder of its own, so that it shadows BOLT's tool
# only for those who put that folder on their PATH.
set(drop_in_dir "${PROJECT_BINARY_DIR}/libexec/hotweave")
file(MAKE_DIRECTORY "${drop_in_dir}")
file(CREATE_LINK ../../bin/hotweave "${drop_in_dir}/merge-fdata" SYMBOLIC)
