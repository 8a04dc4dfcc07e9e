# The toolchain file of `hotweave build`. CMake ignores these variables, and
# would take any llvm-ar that it finds, though an older one refuses new bitcode.
foreach(hotweave_tool AR RANLIB NM)
  if(DEFINED ENV{${hotweave_tool}})
    find_program(CMAKE_${hotweave_tool} "$ENV{${hotweave_tool}}")
  endif()
endforeach()
