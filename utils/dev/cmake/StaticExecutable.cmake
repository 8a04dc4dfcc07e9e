# hotweave_add_static_executable(<name> <source>... LIBRARIES <library>...)
#
# An executable that needs no shared library. LLVM's targets name zlib and zstd
# by the paths of their shared libraries, so they cannot be linked as targets.
# This takes only the archives that they lead to.
function(hotweave_add_static_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  set(pending ${arg_LIBRARIES} HotweaveLLVM)
  set(visited "")
  set(archives "")
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
    if(NOT TARGET "${library}" OR library IN_LIST visited)
      continue()
    endif()
    list(APPEND visited ${library})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives "$<TARGET_FILE:${library}>")
    endif()
    get_property(needed TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(APPEND pending ${needed})
  endwhile()

  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(${name} ${arg_LIBRARIES})
  target_link_libraries(${name} PRIVATE HotweaveOptions Threads::Threads
    -Wl,--start-group ${archives} -lz -lzstd -Wl,--end-group)
  target_link_options(${name} PRIVATE -static)
  target_precompile_headers(${name} REUSE_FROM HotweaveHeaders)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
endfunction()
