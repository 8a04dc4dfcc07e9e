hotweave_add_library(HotweaveGuide
  CallTargets.cpp
  GuideCounts.cpp
  GuideEffects.cpp
  GuideMatcher.cpp
  GuideParts.cpp
  GuidedFlow.cpp
  Imports.cpp
  Recursion.cpp)
target_link_libraries(HotweaveGuide PUBLIC HotweaveBinding HotweaveCounts)
