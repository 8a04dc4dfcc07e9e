hotweave_add_library(HotweaveRelink
  GuideOptions.cpp
  LinkCommand.cpp
  LinkFlags.cpp
  Measure.cpp
  ObjectCache.cpp
  OutputGuard.cpp
  ProfileShares.cpp
  Programs.cpp
  Verification.cpp)
target_link_libraries(HotweaveRelink PUBLIC HotweavePlanning HotweaveUserProfiles)
