hotweave_add_library(HotweaveGuide
  Guide.cpp
  GuideEffects.cpp
  GuideMatcher.cpp
  GuidedFlow.cpp
  Imports.cpp)
target_link_libraries(HotweaveGuide PUBLIC HotweaveBinding HotweaveCounts)
