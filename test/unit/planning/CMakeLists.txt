hotweave_add_unit_test(planning-tests
  DriftingNamesTest.cpp FlatProfileTest.cpp
  GuideTest.cpp InferenceTest.cpp MatchingTest.cpp PlannerTest.cpp
  LIBRARIES HotweaveGuide HotweaveMatching HotweavePlanning)
