target_sources(hotweave PRIVATE
  Doctor.cpp
  LinkCommand.cpp
  Measure.cpp
  Optimize.cpp
  OutputGuard.cpp
  Programs.cpp)
