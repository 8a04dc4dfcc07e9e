target_sources(HotweaveProfile PRIVATE HwpReader.cpp HwpWriter.cpp Merge.cpp)
