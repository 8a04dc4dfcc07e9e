hotweave_add_library(HotweaveBinary
  AddressProfile.cpp
  Binary.cpp
  DebugFile.cpp
  Disassembler.cpp
  ElfFile.cpp
  FunctionCode.cpp
  RecordedFiles.cpp
  Symbols.cpp
  Targets.cpp)
target_link_libraries(HotweaveBinary PUBLIC HotweaveProfile)
