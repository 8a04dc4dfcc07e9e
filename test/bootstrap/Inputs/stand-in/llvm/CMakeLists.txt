# Takes llvm-project's options and has its target names, but builds in seconds.
cmake_minimum_required(VERSION 3.20)
project(LLVM CXX)

if(LLVM_ENABLE_LTO)
  add_compile_options(-flto=thin)
  add_link_options(-flto=thin)
endif()
add_link_options(-fuse-ld=${LLVM_USE_LINKER})
if(LLVM_BUILD_INSTRUMENTED)
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
elseif(LLVM_PROFDATA_FILE)
  add_compile_options("-fprofile-use=${LLVM_PROFDATA_FILE}")
endif()

add_subdirectory(driver)
