# How every target of the project is compiled and linked.

add_library(HotweaveOptions INTERFACE)
target_compile_features(HotweaveOptions INTERFACE cxx_std_17)
target_include_directories(HotweaveOptions INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(HotweaveOptions SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# Floating-point contraction is off, so that every host computes the same layout.
target_compile_options(HotweaveOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -ffp-contract=off -ffunction-sections
  # Executables get these too, so that one precompiled header fits every target.
  -fPIC -fvisibility=hidden
  # libstdc++ 12 deprecates a helper of its own std::stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  $<$<BOOL:${HOTWEAVE_WERROR}>:-Werror>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_options(HotweaveOptions INTERFACE LINKER:--gc-sections)
if(HOTWEAVE_SANITIZE)
  target_compile_options(HotweaveOptions INTERFACE
    -fsanitize=${HOTWEAVE_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(HotweaveOptions INTERFACE -fsanitize=${HOTWEAVE_SANITIZE})
endif()

# Executables take LLVM statically, since loading libLLVM costs more memory than
# most merges. Libraries link none: in the plugin, the host provides it.
set(HOTWEAVE_TARGETS "")
foreach(target X86 AArch64)
  if(target IN_LIST LLVM_TARGETS_TO_BUILD)
    list(APPEND HOTWEAVE_TARGETS LLVM${target}Disassembler LLVM${target}Desc LLVM${target}Info)
  endif()
endforeach()
add_library(HotweaveLLVM INTERFACE)
target_link_libraries(HotweaveLLVM INTERFACE
  ${HOTWEAVE_TARGETS} LLVMTransformUtils LLVMObject LLVMMCDisassembler LLVMMC
  LLVMDemangle LLVMSupport Threads::Threads)
target_link_options(HotweaveLLVM INTERFACE LINKER:--as-needed)

add_custom_target(HotweavePrecompiledHeaders)
# hotweave_precompile(<name> <header>...): a target for others to REUSE_FROM.
function(hotweave_precompile name)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${name} OBJECT "${source}")
  target_link_libraries(${name} PRIVATE HotweaveOptions)
  target_precompile_headers(${name} PRIVATE <utils/dev/cmake/CommonHeaders.h> ${ARGN})
  add_dependencies(HotweavePrecompiledHeaders ${name})
endfunction()
hotweave_precompile(HotweaveHeaders)
hotweave_precompile(HotweavePassHeaders
  <llvm/Analysis/BranchProbabilityInfo.h> <llvm/CodeGen/AsmPrinter.h>
  <llvm/CodeGen/TargetInstrInfo.h> <llvm/CodeGen/TargetLowering.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/Module.h> <llvm/Target/TargetMachine.h>)

# hotweave_use_headers(<name> <target>...): replaces their precompiled headers.
function(hotweave_use_headers name)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${name})
    add_dependencies(${target} ${name})
  endforeach()
endfunction()

function(hotweave_add_library name)
  add_library(${name} STATIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM HotweaveHeaders)
  # GNU ld reads each archive once, so LLVM's have to follow ours.
  target_link_libraries(${name} PUBLIC HotweaveOptions
    INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:HotweaveLLVM>)
endfunction()

# hotweave_add_executable(<name> <source>... [LIBRARIES <library>...])
function(hotweave_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE HotweaveOptions ${arg_LIBRARIES} HotweaveLLVM)
  target_precompile_headers(${name} REUSE_FROM HotweaveHeaders)
  # The generator expression stops CMake from adding a folder for each configuration.
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
endfunction()

# hotweave_embed(<target> <source> <library>)
# Lets <source> take in that library with `.incbin HOTWEAVE_EMBEDDED_FILE`. A compiler
# cache would not notice when the library changes, so <target> is compiled without one.
function(hotweave_embed target source library)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/${library}.embedded")
  set_target_properties(${library} PROPERTIES PREFIX "" SUFFIX .embedded
    ARCHIVE_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
    LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
  add_dependencies(${target} ${library})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${file}")
  target_compile_definitions(${target} PRIVATE HOTWEAVE_EMBEDDED_FILE="${file}")
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
endfunction()
