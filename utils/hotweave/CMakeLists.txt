hotweave_add_executable(hotweave
  Main.cpp
  Subcommand.cpp
  LIBRARIES HotweaveLayout)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS HOTWEAVE_VERSION="${PROJECT_VERSION}")

add_subdirectory(linking)
add_subdirectory(merging)
add_subdirectory(optimizing)
add_subdirectory(recording)
add_subdirectory(reporting)
