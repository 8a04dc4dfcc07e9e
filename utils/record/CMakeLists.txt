hotweave_add_library(HotweaveRecordSession
  Session.cpp
  Targets.cpp)
target_link_libraries(HotweaveRecordSession PUBLIC HotweaveRecord HotweaveUserProfiles)
