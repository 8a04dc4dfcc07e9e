hotweave_add_library(HotweaveShow
  FunctionDetail.cpp
  SourceCounts.cpp
  Summary.cpp
  UnboundListing.cpp)
target_link_libraries(HotweaveShow PUBLIC HotweavePlanning HotweaveRecord HotweaveUserProfiles)
