hotweave_add_library(HotweaveFleet
  BuildFinder.cpp
  Fleet.cpp
  FleetMerge.cpp
  FleetOutcome.cpp
  RecordingFile.cpp
  SameProgram.cpp
  SymbolStore.cpp)
target_link_libraries(HotweaveFleet PUBLIC HotweaveRecord HotweaveUserProfiles)
