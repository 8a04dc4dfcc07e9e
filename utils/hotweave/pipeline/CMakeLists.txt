hotweave_add_library(HotweavePipeline
  Pipeline.cpp
  ProgramTraining.cpp
  ProgramVerification.cpp
  SingleLink.cpp)
target_link_libraries(HotweavePipeline PUBLIC HotweaveLink HotweaveMeasure HotweaveTrain HotweaveVerify)
