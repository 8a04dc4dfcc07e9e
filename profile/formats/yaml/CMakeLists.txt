find_library(HOTWEAVE_LIBYAML yaml REQUIRED)
hotweave_add_library(HotweaveYaml
  PlainEntry.cpp
  YamlReader.cpp
  YamlStream.cpp
  YamlSum.cpp
  YamlToRaw.cpp
  YamlWriter.cpp)
target_link_libraries(HotweaveYaml PUBLIC HotweaveBinary HotweaveFormats PRIVATE ${HOTWEAVE_LIBYAML})
