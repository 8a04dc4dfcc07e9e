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

file(RELATIVE_PATH installed_command
  "${CMAKE_INSTALL_FULL_LIBEXECDIR}/hotweave" "${CMAKE_INSTALL_FULL_BINDIR}/hotweave")
file(CREATE_LINK "${installed_command}" "${CMAKE_CURRENT_BINARY_DIR}/merge-fdata" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/merge-fdata"
  DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/hotweave")
