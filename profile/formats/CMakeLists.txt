target_sources(HotweaveProfile PRIVATE
  ../OutputFile.cpp
  ../RawProfile.cpp
  FdataReader.cpp
  FdataWriter.cpp
  InputStream.cpp
  LineReader.cpp)
