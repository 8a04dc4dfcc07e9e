hotweave_add_library(HotweavePlanning
  Footprint.cpp
  FunctionOrder.cpp
  Planner.cpp)
target_link_libraries(HotweavePlanning PUBLIC HotweaveCounts HotweaveSearch)
