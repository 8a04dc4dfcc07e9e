# The formats that the plugin reads too. They need no library but LLVM.
hotweave_add_library(HotweaveFormats
  BranchCache.cpp
  FdataReader.cpp
  FdataWriter.cpp
  ForeignFile.cpp
  LineReader.cpp
  hwp/HwpReader.cpp
  hwp/HwpWriter.cpp
  hwp/ProgramLabel.cpp)
target_link_libraries(HotweaveFormats PUBLIC HotweaveProfile)

add_subdirectory(perf)
add_subdirectory(unbound)
add_subdirectory(yaml)
