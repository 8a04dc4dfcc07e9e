hotweave_add_library(HotweaveLink
  CacheFolder.cpp
  GuideOptions.cpp
  LinkCommand.cpp
  LinkFlags.cpp
  LinkInputs.cpp
  OutputChecks.cpp
  OutputLock.cpp
  OwnChoices.cpp
  Transaction.cpp)
target_link_libraries(HotweaveLink PUBLIC HotweavePlanning HotweaveUserProfiles)
