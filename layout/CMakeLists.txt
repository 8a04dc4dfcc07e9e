hotweave_add_library(HotweaveLayout
  Estimator.cpp
  Evaluation.cpp
  FlowGraph.cpp
  FlowRepair.cpp
  FunctionOrder.cpp
  Graph.cpp
  Planner.cpp)
target_link_libraries(HotweaveLayout PUBLIC HotweaveProfile)

add_subdirectory(search)
