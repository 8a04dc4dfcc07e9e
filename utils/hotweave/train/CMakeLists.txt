hotweave_add_library(HotweaveTrain
  Session.cpp
  Targets.cpp
  Training.cpp
  TrainingRun.cpp)
target_link_libraries(HotweaveTrain PUBLIC HotweaveRecord HotweaveUserProfiles)
