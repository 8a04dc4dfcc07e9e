hotweave_add_library(HotweavePlanning
  CallGraphSort.cpp
  Decision.cpp
  Evaluation.cpp
  Footprint.cpp
  FunctionOrder.cpp
  Planner.cpp)
target_link_libraries(HotweavePlanning PUBLIC HotweaveCounts HotweaveMatching HotweaveSearch)
