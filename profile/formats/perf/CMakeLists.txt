hotweave_add_library(HotweavePerf
  AddressInput.cpp
  Mappings.cpp
  PerfData.cpp
  PerfScript.cpp
  PreAggregated.cpp
  Subprocess.cpp)
target_link_libraries(HotweavePerf PUBLIC HotweaveProfile)
