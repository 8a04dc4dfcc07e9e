target_sources(HotweaveProfile PRIVATE
  AddressProfile.cpp
  Binary.cpp
  Disassembler.cpp
  FunctionCode.cpp
  Symbols.cpp
  Targets.cpp)
# libstdc++ 12's stable_sort calls a function that it deprecates itself.
target_compile_options(HotweaveProfile PRIVATE -Wno-deprecated-declarations)
