if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  hotweave_add_unit_test(RecordTests BurstTest.cpp CensusTest.cpp LedgerTest.cpp Lockstep.cpp
    PacerTest.cpp QualityTest.cpp SimulatorTest.cpp
    LIBRARIES HotweaveRecord)
endif()
