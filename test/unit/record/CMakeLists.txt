if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  hotweave_add_unit_test(RecordTests PacerTest.cpp SimulatorTest.cpp LIBRARIES HotweaveRecord)
endif()
