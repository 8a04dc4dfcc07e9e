add_library(HotweavePlugin MODULE Options.cpp Plugin.cpp)
target_link_libraries(HotweavePlugin PRIVATE HotweaveAnnotatePass HotweaveDistributedPasses
  HotweaveMachinePass ${CMAKE_DL_LIBS})
hotweave_use_headers(HotweavePassHeaders HotweavePlugin)
target_compile_definitions(HotweavePlugin PRIVATE HOTWEAVE_VERSION="${PROJECT_VERSION}")

add_library(Hotweave MODULE Loader.cpp)
hotweave_embed(Hotweave Loader.cpp HotweavePlugin)
target_link_libraries(Hotweave PRIVATE HotweaveOptions ${CMAKE_DL_LIBS})
set_target_properties(Hotweave PROPERTIES PREFIX ""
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
