hotweave_add_unit_test(search-tests ExtTspTest.cpp ExtTspProperties.cpp
  LIBRARIES HotweaveSearch HotweaveBenchSupport)
