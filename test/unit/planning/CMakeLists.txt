hotweave_add_unit_test(planning-tests InferenceTest.cpp MatchingTest.cpp PlannerTest.cpp
  LIBRARIES HotweaveMatching)
