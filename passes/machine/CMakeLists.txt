hotweave_add_library(HotweaveMachinePass
  Describe.cpp
  Hazards.cpp
  InlineAssembly.cpp
  LayoutPass.cpp
  NoteWriter.cpp
  Rearrange.cpp
  Repairs.cpp
  SplitParts.cpp)
target_link_libraries(HotweaveMachinePass PUBLIC HotweaveCachePasses HotweaveCountPasses HotweaveGuidePasses)
