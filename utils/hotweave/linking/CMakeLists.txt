target_sources(hotweave PRIVATE
  BoundProfiles.cpp
  Evaluate.cpp
  Flags.cpp
  LinkFlags.cpp
  Show.cpp
  Verification.cpp
  Verify.cpp)
add_dependencies(hotweave Hotweave)
