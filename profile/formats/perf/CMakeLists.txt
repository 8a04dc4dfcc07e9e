hotweave_add_library(HotweavePerf
  AddressInput.cpp
  Mappings.cpp
  PerfData.cpp
  PerfScript.cpp
  PreAggregated.cpp)
target_link_libraries(HotweavePerf PUBLIC HotweaveBinary HotweaveFormats)
