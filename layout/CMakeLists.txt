hotweave_add_library(HotweaveLayout
  Graph.cpp)
target_link_libraries(HotweaveLayout PUBLIC HotweaveProfile)

add_subdirectory(search)
