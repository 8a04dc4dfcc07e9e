hotweave_add_library(HotweaveMatching
  BlockMatcher.cpp
  FunctionMatcher.cpp
  Landmarks.cpp
  Replay.cpp)
target_link_libraries(HotweaveMatching PUBLIC HotweaveBinding HotweaveCounts)
