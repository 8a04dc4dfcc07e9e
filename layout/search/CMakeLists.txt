hotweave_add_library(HotweaveSearch
  ChainSet.cpp
  CleanGraph.cpp
  ExtTsp.cpp
  GreedyMerge.cpp
  Polish.cpp
  SpliceFinder.cpp)
target_link_libraries(HotweaveSearch PUBLIC HotweaveGraph)
