hotweave_add_library(HotweaveSupport
  InputStream.cpp
  Messages.cpp
  OutputFile.cpp
  Subprocess.cpp)
