# Finds the one LLVM release that llvm-version.txt names.
file(STRINGS "${PROJECT_SOURCE_DIR}/llvm-version.txt" HOTWEAVE_LLVM_MAJOR LIMIT_COUNT 1)

find_program(HOTWEAVE_LLVM_CONFIG NAMES llvm-config-${HOTWEAVE_LLVM_MAJOR} llvm-config)
if(HOTWEAVE_LLVM_CONFIG)
  execute_process(COMMAND "${HOTWEAVE_LLVM_CONFIG}" --cmakedir
    OUTPUT_VARIABLE llvm_cmake_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# LLVM's CMake package insists on its exact minor version, which is 1 in every release.
find_package(LLVM ${HOTWEAVE_LLVM_MAJOR}.1 CONFIG HINTS "${llvm_cmake_dir}")
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "Hotweave needs LLVM ${HOTWEAVE_LLVM_MAJOR}: install "
    "llvm-${HOTWEAVE_LLVM_MAJOR}-dev, or set LLVM_DIR")
endif()
# The table of clang's options, with which hotweave-cc reads a command as clang does.
find_library(HOTWEAVE_CLANG_OPTIONS libclangOptions.a HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(NOT HOTWEAVE_CLANG_OPTIONS)
  message(FATAL_ERROR "Hotweave needs clang's static libraries: install "
    "libclang-${HOTWEAVE_LLVM_MAJOR}-dev")
endif()
find_package(Threads REQUIRED)
