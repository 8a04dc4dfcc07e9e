# `run` builds these with coverage and sanitizers. Any other build only replays
# their seeds, as unit tests.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

set(program "${CMAKE_CURRENT_BINARY_DIR}/program")
add_custom_command(OUTPUT "${program}" DEPENDS program.s
  COMMAND "${CMAKE_CXX_COMPILER}" --target=x86_64-linux-gnu -nostdlib -static-pie -fuse-ld=lld
    -Wl,-Ttext=0x1000,--build-id=0xabcd "${CMAKE_CURRENT_SOURCE_DIR}/program.s" -o "${program}")
add_library(HotweaveFuzzing STATIC Harness.cpp "${program}")
target_compile_definitions(HotweaveFuzzing PRIVATE HOTWEAVE_FUZZ_PROGRAM="${program}")
target_link_libraries(HotweaveFuzzing PUBLIC HotweaveMerge)

function(hotweave_add_fuzzer format source)
  set(name fuzz-${format})
  hotweave_add_executable(${name} ${source} LIBRARIES HotweaveFuzzing)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/bin")
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${format}/*)
  add_test(NAME ${name} COMMAND ${name} -runs=1 ${seeds})
  set_tests_properties(${name} PROPERTIES LABELS unit)
  add_dependencies(unit-tests ${name})
endfunction()

hotweave_add_fuzzer(fdata FdataFuzzer.cpp)
hotweave_add_fuzzer(hwp HwpFuzzer.cpp)
hotweave_add_fuzzer(note NoteFuzzer.cpp)
hotweave_add_fuzzer(perf-script PerfScriptFuzzer.cpp)
hotweave_add_fuzzer(pre-aggregated PreAggregatedFuzzer.cpp)
hotweave_add_fuzzer(unbound UnboundFuzzer.cpp)
hotweave_add_fuzzer(yaml YamlFuzzer.cpp)
