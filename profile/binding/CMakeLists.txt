target_sources(HotweaveProfile PRIVATE
  Binder.cpp
  BlockMap.cpp
  BoundFunction.cpp
  FunctionNames.cpp
  Note.cpp)
