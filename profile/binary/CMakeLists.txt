target_sources(HotweaveProfile PRIVATE
  Binary.cpp
  Disassembler.cpp
  Symbols.cpp
  Targets.cpp)
