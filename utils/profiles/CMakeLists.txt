hotweave_add_library(HotweaveUserProfiles
  BoundProfiles.cpp
  Combine.cpp
  Reporter.cpp)
target_link_libraries(HotweaveUserProfiles PUBLIC HotweaveGuide HotweaveMerge)
