hotweave_add_unit_test(hwp-tests Examples.cpp FormatTest.cpp HwpProperties.cpp MergeTest.cpp
  LIBRARIES HotweaveFormats)
target_compile_definitions(hwp-tests PRIVATE
  HOTWEAVE_GOLDEN_HWP="${CMAKE_CURRENT_SOURCE_DIR}/golden.hwp")
