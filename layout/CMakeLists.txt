hotweave_add_library(HotweaveLayout
  EdgeFit.cpp
  Evaluation.cpp
  FlowCompletion.cpp
  FlowGraph.cpp
  FlowRepair.cpp
  Footprint.cpp
  FunctionOrder.cpp
  Graph.cpp
  Guide.cpp
  Planner.cpp
  inference/Estimator.cpp
  inference/FunctionModel.cpp
  inference/VisitSolver.cpp)
target_link_libraries(HotweaveLayout PUBLIC HotweaveProfile)

add_subdirectory(search)
