add_library(HotweavePlugin MODULE Options.cpp Plugin.cpp)
target_link_libraries(HotweavePlugin PRIVATE HotweaveAnnotatePass HotweaveDistributedPasses
  HotweaveMachinePass ${CMAKE_DL_LIBS})
hotweave_use_headers(HotweavePassHeaders HotweavePlugin)
target_compile_definitions(HotweavePlugin PRIVATE HOTWEAVE_VERSION="${PROJECT_VERSION}")
set_target_properties(HotweavePlugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

# The loader embeds that library with .incbin. A compiler cache would not notice when
# the library changes, so the loader is compiled without one.
set(passes_file "${CMAKE_CURRENT_BINARY_DIR}/libHotweavePlugin.so")
add_library(Hotweave MODULE Loader.cpp)
add_dependencies(Hotweave HotweavePlugin)
set_source_files_properties(Loader.cpp PROPERTIES OBJECT_DEPENDS "${passes_file}")
target_compile_definitions(Hotweave PRIVATE HOTWEAVE_PASSES_FILE="${passes_file}")
target_link_libraries(Hotweave PRIVATE HotweaveOptions ${CMAKE_DL_LIBS})
set_target_properties(Hotweave PROPERTIES
  PREFIX "" CXX_COMPILER_LAUNCHER ""
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")

if(HOTWEAVE_SANITIZE MATCHES address)
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_sources(Hotweave PRIVATE SanitizerPreload.cpp)
  target_compile_definitions(Hotweave PRIVATE HOTWEAVE_ASAN_RUNTIME="${asan_runtime}")
  # These two files run before the sanitizer's runtime is loaded.
  set_source_files_properties(Loader.cpp SanitizerPreload.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
