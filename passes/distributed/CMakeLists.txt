hotweave_add_library(HotweaveDistributedPasses
  Brief.cpp
  Briefer.cpp
  DistributedLink.cpp
  IndexFile.cpp
  JobCommand.cpp
  JobList.cpp
  JobMachine.cpp
  ProfileParts.cpp)
target_link_libraries(HotweaveDistributedPasses PUBLIC HotweaveCachePasses HotweaveGuidePasses)
