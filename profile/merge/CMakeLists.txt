find_package(ZLIB REQUIRED)
find_library(HOTWEAVE_LIBZSTD zstd REQUIRED)
hotweave_add_library(HotweaveMerge
  Decompress.cpp
  Detect.cpp
  InputList.cpp
  Loader.cpp
  Overlap.cpp
  Traits.cpp)
target_link_libraries(HotweaveMerge PUBLIC HotweaveBinding HotweavePerf HotweaveUnbound HotweaveYaml
  PRIVATE ZLIB::ZLIB ${HOTWEAVE_LIBZSTD})
