hotweave_add_library(HotweaveBinding
  Binder.cpp
  BlockMap.cpp
  BoundFunction.cpp
  BoundToRaw.cpp
  FunctionNames.cpp
  Note.cpp
  OpenProfile.cpp)
target_link_libraries(HotweaveBinding PUBLIC HotweaveBinary HotweaveFormats)
