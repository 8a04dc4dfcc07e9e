hotweave_add_library(HotweaveGuide
  Guide.cpp)
target_link_libraries(HotweaveGuide PUBLIC HotweaveBinding HotweaveCounts)
