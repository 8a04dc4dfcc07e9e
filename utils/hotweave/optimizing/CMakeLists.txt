target_sources(hotweave PRIVATE
  Doctor.cpp
  LinkCommand.cpp
  Measure.cpp
  ObjectCache.cpp
  Optimize.cpp
  OutputGuard.cpp
  ProfileShares.cpp
  Programs.cpp)
