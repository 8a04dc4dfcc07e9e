hotweave_add_unit_test(planning-tests
  CallGraphSortTest.cpp FlatProfileTest.cpp
  GuideTest.cpp InferenceTest.cpp MatchingTest.cpp PlannerTest.cpp
  ReplayTest.cpp SameFunctionTest.cpp
  LIBRARIES HotweaveGuide HotweaveMatching HotweavePlanning)
