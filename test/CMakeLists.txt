find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(HOTWEAVE_RAPIDCHECK rapidcheck REQUIRED)
find_program(HOTWEAVE_LIT NAMES lit.py llvm-lit lit
  HINTS "${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit" "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)

# Public profiles live beside the checkout; tests that need them skip without.
set(HOTWEAVE_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Public test profiles")

# What utils/dev/scripts/run-tests reads after a run.
set(reports "${CMAKE_CURRENT_BINARY_DIR}/reports")
file(MAKE_DIRECTORY "${reports}")

# Test bodies take far longer to optimise than to run.
hotweave_precompile(HotweaveTestHeaders <gtest/gtest.h> <rapidcheck.h>)
target_compile_options(HotweaveTestHeaders PRIVATE -O0)
target_link_libraries(HotweaveTestHeaders PRIVATE GTest::gtest)

# hotweave_add_unit_test(<name> <source>... [LIBRARIES <library>...])
function(hotweave_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  hotweave_add_executable(${name} ${arg_UNPARSED_ARGUMENTS}
    LIBRARIES ${arg_LIBRARIES} GTest::gtest_main ${HOTWEAVE_RAPIDCHECK})
  target_compile_options(${name} PRIVATE -O0)
  hotweave_use_headers(HotweaveTestHeaders ${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/bin")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit
    ENVIRONMENT "RC_PARAMS=seed=1;HOTWEAVE_DATA_DIR=${HOTWEAVE_DATA_DIR};GTEST_OUTPUT=xml:${reports}/${name}.xml")
  add_dependencies(unit-tests ${name})
endfunction()
add_custom_target(unit-tests)

hotweave_add_unit_test(MeasureTests unit/IntervalTest.cpp unit/MetricTest.cpp LIBRARIES HotweaveMeasure)
hotweave_add_unit_test(ReportTests unit/ReadableNamesTest.cpp LIBRARIES HotweaveReport)
add_subdirectory(unit/counting)
add_subdirectory(unit/hwp)
add_subdirectory(unit/planning)
add_subdirectory(unit/record)
add_subdirectory(unit/search)
add_subdirectory(fuzz)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND Python3::Interpreter "${HOTWEAVE_LIT}" -v
  --output "${reports}/lit.json" "${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(lit PROPERTIES LABELS lit RUN_SERIAL ON)
