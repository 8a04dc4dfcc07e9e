hotweave_add_library(HotweaveMeasure
  Measure.cpp
  Metric.cpp
  ProgramSize.cpp)
target_link_libraries(HotweaveMeasure PUBLIC HotweaveBinary HotweaveFiles)
