hotweave_add_library(HotweaveUserProfiles
  AnyProfile.cpp
  BoundProfiles.cpp
  Combine.cpp
  DebugInfo.cpp
  FolderSettings.cpp
  ReadableNames.cpp
  Reporter.cpp
  Shares.cpp)
target_link_libraries(HotweaveUserProfiles PUBLIC HotweaveFiles HotweaveGuide HotweaveMerge
  PRIVATE LLVMDebugInfoDWARF)

add_subdirectory(fleet)
add_subdirectory(samples)
add_subdirectory(show)
