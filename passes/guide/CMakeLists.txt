hotweave_add_library(HotweaveGuidePasses
  BitcodeInputs.cpp
  BranchWeights.cpp
  ColdFunctions.cpp
  CopyHazards.cpp
  FastPath.cpp
  GuidePass.cpp
  HotInliner.cpp
  ImportList.cpp
  InlineGuard.cpp
  PreemptibleImports.cpp
  Preemption.cpp
  Probes.cpp
  Promotion.cpp
  SearchLoops.cpp
  StackBudget.cpp
  UniqueAddress.cpp)
target_link_libraries(HotweaveGuidePasses PUBLIC HotweaveHost)
