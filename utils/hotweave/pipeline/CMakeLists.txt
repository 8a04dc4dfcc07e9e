hotweave_add_library(HotweavePipeline
  Pipeline.cpp
  ProgramReport.cpp
  ProgramTraining.cpp
  ProgramVerification.cpp
  SingleLink.cpp)
target_link_libraries(HotweavePipeline PUBLIC HotweaveLink HotweaveMeasure HotweaveReport
  HotweaveTrain HotweaveVerify)
