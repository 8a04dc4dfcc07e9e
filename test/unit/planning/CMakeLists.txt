hotweave_add_unit_test(planning-tests
  GuideTest.cpp InferenceTest.cpp MatchingTest.cpp PlannerTest.cpp
  LIBRARIES HotweaveGuide HotweaveMatching HotweavePlanning)
