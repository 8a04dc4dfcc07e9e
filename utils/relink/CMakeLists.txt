hotweave_add_library(HotweaveRelink
  GuideOptions.cpp
  LinkCommand.cpp
  LinkFlags.cpp
  Measure.cpp
  Metric.cpp
  ObjectCache.cpp
  Optimization.cpp
  ProfileShares.cpp
  Progress.cpp
  Relink.cpp
  Training.cpp
  Transaction.cpp
  Verification.cpp)
target_link_libraries(HotweaveRelink PUBLIC HotweavePlanning HotweaveUserProfiles)
