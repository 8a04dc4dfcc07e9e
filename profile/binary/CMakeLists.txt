hotweave_add_library(HotweaveBinary
  AddressProfile.cpp
  Binary.cpp
  Disassembler.cpp
  FunctionCode.cpp
  Symbols.cpp
  Targets.cpp)
target_link_libraries(HotweaveBinary PUBLIC HotweaveProfile)
