hotweave_add_library(HotweaveIRPasses
  AnnotatePass.cpp
  BranchWeights.cpp
  GuidePass.cpp
  KeptModules.cpp
  Probes.cpp
  Promotion.cpp
  SearchLoops.cpp)
target_link_libraries(HotweaveIRPasses PUBLIC HotweaveHost HotweaveMatching HotweavePlanning)
