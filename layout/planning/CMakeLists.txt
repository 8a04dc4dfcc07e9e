hotweave_add_library(HotweavePlanning
  Evaluation.cpp
  Footprint.cpp
  FunctionOrder.cpp
  Planner.cpp)
target_link_libraries(HotweavePlanning PUBLIC HotweaveCounts HotweaveSearch)
