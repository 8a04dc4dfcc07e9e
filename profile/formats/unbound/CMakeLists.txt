hotweave_add_library(HotweaveUnbound
  Unbound.cpp)
target_link_libraries(HotweaveUnbound PUBLIC HotweavePerf)
