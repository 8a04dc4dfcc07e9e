hotweave_add_library(HotweavePipeline
  Gates.cpp
  Pipeline.cpp
  ProgramReport.cpp
  ProgramTraining.cpp
  ProgramTuning.cpp
  ProgramVerification.cpp
  RunSummary.cpp
  SingleLink.cpp
  SummaryTable.cpp)
target_link_libraries(HotweavePipeline PUBLIC HotweaveLink HotweaveMeasure HotweaveReport
  HotweaveTrain HotweaveTune HotweaveVerify)
