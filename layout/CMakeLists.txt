hotweave_add_library(HotweaveGraph
  Graph.cpp)
target_link_libraries(HotweaveGraph PUBLIC HotweaveProfile)

add_subdirectory(counts)
add_subdirectory(search)
add_subdirectory(guide)
add_subdirectory(matching)
add_subdirectory(planning)
