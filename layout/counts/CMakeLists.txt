hotweave_add_library(HotweaveCounts
  EdgeFit.cpp
  Estimator.cpp
  FlowCompletion.cpp
  FlowGraph.cpp
  FlowRepair.cpp
  FunctionModel.cpp
  Inference.cpp
  OddsCounts.cpp
  VisitSolver.cpp)
target_link_libraries(HotweaveCounts PUBLIC HotweaveGraph)
