hotweave_add_library(HotweaveLink
  CacheFolder.cpp
  ClangCommand.cpp
  GuideOptions.cpp
  LinkCommand.cpp
  LinkFlags.cpp
  LinkInputs.cpp
  OutputChecks.cpp
  OutputLock.cpp
  OwnChoices.cpp
  Relink.cpp
  Transaction.cpp
  Watcher.cpp)
target_link_libraries(HotweaveLink PUBLIC HotweaveDistributed HotweavePlanning HotweaveUserProfiles
  PRIVATE "${HOTWEAVE_CLANG_OPTIONS}" LLVMOption)
