hotweave_add_library(HotweaveVerify
  EditedShare.cpp
  GuideCheck.cpp
  LayoutCheck.cpp
  Verification.cpp)
target_link_libraries(HotweaveVerify PUBLIC HotweavePlanning HotweaveUserProfiles)
