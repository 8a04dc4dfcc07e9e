hotweave_add_library(HotweaveHost
  GuideContacts.cpp
  HostCommand.cpp
  LinkedFiles.cpp
  ReleaseHeap.cpp
  Session.cpp)
target_link_libraries(HotweaveHost PUBLIC HotweaveGuide HotweavePlanning)
