if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  hotweave_add_unit_test(RecordTests PacerTest.cpp QualityTest.cpp SimulatorTest.cpp
    LIBRARIES HotweaveRecord)
endif()
