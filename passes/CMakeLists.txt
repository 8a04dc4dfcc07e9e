# Matching needs no code generator, so tests can link it alone.
hotweave_add_library(HotweaveMatching
  BlockMatcher.cpp
  FunctionMatcher.cpp)
target_link_libraries(HotweaveMatching PUBLIC HotweaveLayout)

hotweave_add_library(HotweavePasses
  AnnotatePass.cpp
  Describe.cpp
  GuidePass.cpp
  Hazards.cpp
  KeptModules.cpp
  LayoutPass.cpp
  NoteWriter.cpp
  Probes.cpp
  Rearrange.cpp
  ReleaseHeap.cpp
  Repairs.cpp
  Session.cpp)
target_link_libraries(HotweavePasses PUBLIC HotweaveMatching)
