hotweave_add_library(HotweaveBinding
  Binder.cpp
  BlockMap.cpp
  BoundFunction.cpp
  BoundProgram.cpp
  BoundToRaw.cpp
  CountBinder.cpp
  FunctionNames.cpp
  Note.cpp
  OpenProfile.cpp)
target_link_libraries(HotweaveBinding PUBLIC HotweaveBinary HotweaveCounting HotweaveFormats)
