target_sources(HotweaveProfile PRIVATE
  ../OutputFile.cpp
  ../RawProfile.cpp
  BranchCache.cpp
  FdataReader.cpp
  FdataWriter.cpp
  InputStream.cpp
  LineReader.cpp)

# What only the command needs: YAML, compressed inputs and merging many files.
find_package(ZLIB REQUIRED)
find_library(HOTWEAVE_LIBYAML yaml REQUIRED)
find_library(HOTWEAVE_LIBZSTD zstd REQUIRED)
hotweave_add_library(HotweaveMerge
  Decompress.cpp
  merge/Detect.cpp
  merge/InputList.cpp
  merge/Loader.cpp
  merge/Overlap.cpp
  merge/Traits.cpp
  yaml/PlainEntry.cpp
  yaml/YamlReader.cpp
  yaml/YamlStream.cpp
  yaml/YamlSum.cpp
  yaml/YamlToRaw.cpp
  yaml/YamlWriter.cpp)
target_link_libraries(HotweaveMerge
  PUBLIC HotweavePerf
  PRIVATE ZLIB::ZLIB ${HOTWEAVE_LIBYAML} ${HOTWEAVE_LIBZSTD})
