add_library(Hotweave MODULE Options.cpp Plugin.cpp)
target_link_libraries(Hotweave PRIVATE HotweavePasses ${CMAKE_DL_LIBS})
target_compile_definitions(Hotweave PRIVATE HOTWEAVE_VERSION="${PROJECT_VERSION}")
set_target_properties(Hotweave PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# The command finds the plugin at ../lib from itself, built or installed.
install(TARGETS Hotweave LIBRARY DESTINATION lib)
