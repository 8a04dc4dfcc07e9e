target_sources(hotweave PRIVATE Record.cpp)
target_link_libraries(hotweave PRIVATE HotweaveRecord)
