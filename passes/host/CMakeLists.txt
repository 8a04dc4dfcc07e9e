hotweave_add_library(HotweaveHost
  DecisionLog.cpp
  HostCommand.cpp
  LinkCache.cpp
  ReleaseHeap.cpp
  Session.cpp)
target_link_libraries(HotweaveHost PUBLIC HotweaveGuide HotweavePlanning)
