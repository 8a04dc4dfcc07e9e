hotweave_add_library(HotweaveCounting
  CountGraph.cpp
  CountTable.cpp)
target_link_libraries(HotweaveCounting PUBLIC HotweaveSupport)
