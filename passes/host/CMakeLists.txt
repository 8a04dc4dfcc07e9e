hotweave_add_library(HotweaveHost
  ReleaseHeap.cpp
  Session.cpp)
target_link_libraries(HotweaveHost PUBLIC HotweaveGuide)
