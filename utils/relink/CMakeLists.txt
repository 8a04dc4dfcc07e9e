hotweave_add_library(HotweaveRelink
  CacheFolder.cpp
  GuideOptions.cpp
  LinkCommand.cpp
  LinkFlags.cpp
  Measure.cpp
  Metric.cpp
  Optimization.cpp
  OutputChecks.cpp
  OutputLock.cpp
  OwnChoices.cpp
  Progress.cpp
  Relink.cpp
  Training.cpp
  TrainingRun.cpp
  Transaction.cpp
  Verification.cpp)
target_link_libraries(HotweaveRelink PUBLIC HotweavePlanning HotweaveRecordSession HotweaveUserProfiles)
