target_sources(HotweaveLayout PRIVATE
  ChainSet.cpp CleanGraph.cpp ExtTsp.cpp GreedyMerge.cpp Polish.cpp SpliceFinder.cpp)
