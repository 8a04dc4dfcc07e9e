target_sources(HotweaveLayout PRIVATE
  ChainSet.cpp CleanGraph.cpp ExtTsp.cpp GreedyMerge.cpp SpliceFinder.cpp)
