hotweave_add_library(HotweaveGuidePasses
  BitcodeInputs.cpp
  BranchWeights.cpp
  CopyHazards.cpp
  GuidePass.cpp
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
