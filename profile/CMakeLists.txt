hotweave_add_library(HotweaveProfile
  Probes.cpp
  Profile.cpp
  ProfileSum.cpp
  RawProfile.cpp
  RecordingSummary.cpp
  SameFunction.cpp)
target_link_libraries(HotweaveProfile PUBLIC HotweaveSupport)

add_subdirectory(support)
add_subdirectory(binary)
add_subdirectory(counting)
add_subdirectory(formats)
add_subdirectory(binding)
add_subdirectory(merge)
add_subdirectory(record)
