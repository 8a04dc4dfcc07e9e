hotweave_add_library(HotweaveProfile
  DriftingNames.cpp
  Probes.cpp
  Profile.cpp
  ProfileSum.cpp
  RawProfile.cpp
  RecordingSummary.cpp)
target_link_libraries(HotweaveProfile PUBLIC HotweaveSupport)

add_subdirectory(support)
add_subdirectory(binary)
add_subdirectory(formats)
add_subdirectory(binding)
add_subdirectory(merge)
add_subdirectory(record)
