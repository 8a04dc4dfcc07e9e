hotweave_add_library(HotweaveCountPasses
  AArch64Code.cpp
  BlockSurvey.cpp
  CounterCode.cpp
  CountWriter.cpp
  EdgeSplitter.cpp
  FrameRules.cpp
  Instrument.cpp
  X86Code.cpp)
target_link_libraries(HotweaveCountPasses PUBLIC HotweaveCounting)

find_program(HOTWEAVE_CLANG NAMES clang clang-${HOTWEAVE_LLVM_MAJOR} HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
set(runtime "${CMAKE_CURRENT_SOURCE_DIR}/runtime")
set(processors X86 AArch64)
set(triples x86_64-linux-gnu aarch64-linux-gnu)
foreach(processor triple IN ZIP_LISTS processors triples)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${processor}Runtime.inc")
  if(processor IN_LIST LLVM_TARGETS_TO_BUILD)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DCLANG=${HOTWEAVE_CLANG}" -DTRIPLE=${triple} "-DROOT=${PROJECT_SOURCE_DIR}"
        "-DASSEMBLY=${runtime}/${processor}.S" "-DOUTPUT=${output}" -P "${runtime}/Embed.cmake"
      DEPENDS runtime/${processor}.S runtime/Attach.c runtime/Sections.inc runtime/Embed.cmake
        "${PROJECT_SOURCE_DIR}/profile/counting/CountFiles.h"
      VERBATIM)
  else()
    file(CONFIGURE OUTPUT "${output}" CONTENT "\"\"\n")
  endif()
  list(APPEND texts "${output}")
endforeach()
add_custom_target(HotweaveCountRuntime DEPENDS ${texts})
add_dependencies(HotweaveCountPasses HotweaveCountRuntime)
# clang-tidy runs once that target is built.
add_dependencies(HotweavePrecompiledHeaders HotweaveCountRuntime)
target_include_directories(HotweaveCountPasses SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
