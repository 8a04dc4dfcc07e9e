hotweave_add_library(HotweaveGuidePasses
  BranchWeights.cpp
  GuidePass.cpp
  Probes.cpp
  Promotion.cpp
  SearchLoops.cpp)
target_link_libraries(HotweaveGuidePasses PUBLIC HotweaveHost)
