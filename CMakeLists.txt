cmake_minimum_required(VERSION 3.21)
project(Hotweave VERSION 0.1.0 LANGUAGES C CXX)

option(HOTWEAVE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HOTWEAVE_WERROR "Treat compiler warnings as errors" OFF)
set(HOTWEAVE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(utils/cmake/FindToolchain.cmake)
include(utils/cmake/Targets.cmake)

add_subdirectory(profile)
add_subdirectory(layout)
add_subdirectory(passes)
add_subdirectory(plugin)
add_subdirectory(utils/hotweave)
add_subdirectory(utils/package)

if(HOTWEAVE_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(utils/benchmarks/native)
endif()
