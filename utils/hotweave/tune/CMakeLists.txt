hotweave_add_library(HotweaveTune
  Remedy.cpp
  RestOfTime.cpp)
target_link_libraries(HotweaveTune PUBLIC HotweaveUserProfiles)
