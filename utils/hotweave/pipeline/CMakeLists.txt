hotweave_add_library(HotweavePipeline
  Optimization.cpp
  Relink.cpp)
target_link_libraries(HotweavePipeline PUBLIC HotweaveLink HotweaveMeasure HotweaveTrain HotweaveVerify)
