hotweave_add_library(HotweaveDistributed
  Distributor.cpp
  JobRunner.cpp
  JobScript.cpp
  Launching.cpp)
target_link_libraries(HotweaveDistributed PUBLIC HotweaveFiles)
