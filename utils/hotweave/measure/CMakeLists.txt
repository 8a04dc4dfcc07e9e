hotweave_add_library(HotweaveMeasure
  Measure.cpp
  Metric.cpp)
target_link_libraries(HotweaveMeasure PUBLIC HotweaveFiles)
