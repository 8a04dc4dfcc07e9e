hotweave_add_library(HotweaveSupport
  CacheFiles.cpp
  InputStream.cpp
  LinkerArguments.cpp
  Messages.cpp
  OutputFile.cpp
  Progress.cpp
  Subprocess.cpp)
