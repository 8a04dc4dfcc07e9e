hotweave_add_library(HotweaveCachePasses
  DecisionLog.cpp
  KeptModules.cpp
  KeptObject.cpp
  LinkCache.cpp)
target_link_libraries(HotweaveCachePasses PUBLIC HotweaveHost)
