hotweave_add_library(HotweavePerf
  AddressInput.cpp
  BranchStack.cpp
  Mappings.cpp
  PerfBinding.cpp
  PerfScript.cpp
  PreAggregated.cpp)
target_link_libraries(HotweavePerf PUBLIC HotweaveBinary HotweaveFormats)
