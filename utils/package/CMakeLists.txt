# What other projects get: the CMake functions, the installed tree and a .deb.

configure_file(Hotweave.ld "${PROJECT_BINARY_DIR}/lib/Hotweave.ld" COPYONLY)

if(NOT PROJECT_IS_TOP_LEVEL)
  set_property(GLOBAL PROPERTY HOTWEAVE_COMMAND "${PROJECT_BINARY_DIR}/bin/hotweave")
  set_property(GLOBAL PROPERTY HOTWEAVE_PLUGIN "${PROJECT_BINARY_DIR}/lib/Hotweave.so")
  set_property(GLOBAL PROPERTY HOTWEAVE_BUILT_BY hotweave Hotweave)
  include(HotweaveOptimize.cmake)
  # Hotweave is a build tool there, and no part of what that project installs.
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/Hotweave)
set(built_package_dir "${PROJECT_BINARY_DIR}/${package_dir}")
configure_package_config_file(HotweaveConfig.cmake.in "${built_package_dir}/HotweaveConfig.cmake"
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_BINDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file("${built_package_dir}/HotweaveConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(HotweaveOptimize.cmake "${built_package_dir}" COPYONLY)
configure_file(ToolsFromEnvironment.cmake "${built_package_dir}" COPYONLY)

install(TARGETS hotweave)
# The command finds the plugin at ../lib from itself, built or installed.
install(TARGETS Hotweave LIBRARY DESTINATION lib)
install(FILES Hotweave.ld DESTINATION lib)
install(DIRECTORY "${built_package_dir}/" DESTINATION ${package_dir})
install(FILES hotweave.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completion.bash RENAME hotweave
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
set(doc_dir "${CMAKE_INSTALL_DATADIR}/doc/hotweave")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${doc_dir}")
install(FILES "${PROJECT_SOURCE_DIR}/CHANGELOG.md" DESTINATION "${doc_dir}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE.txt" RENAME copyright DESTINATION "${doc_dir}")

file(RELATIVE_PATH installed_command
  "${CMAKE_INSTALL_FULL_LIBEXECDIR}/hotweave" "${CMAKE_INSTALL_FULL_BINDIR}/hotweave")
file(CREATE_LINK "${installed_command}" "${CMAKE_CURRENT_BINARY_DIR}/merge-fdata" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/merge-fdata"
  DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/hotweave")
foreach(name hotweave-distributor hotweave-rustc)
  install(FILES "${PROJECT_BINARY_DIR}/libexec/hotweave/${name}" DESTINATION libexec/hotweave)
endforeach()
foreach(name hotweave-cc hotweave-c++ cargo-hotweave)
  install(FILES "${PROJECT_BINARY_DIR}/bin/${name}" TYPE BIN)
endforeach()

# The recorder is a package of its own, for servers. All the rest is in CMake's
# default component, "Unspecified".
install(TARGETS hotweave-record COMPONENT recorder)
install(FILES hotweave-record.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT recorder)
install(FILES "${PROJECT_SOURCE_DIR}/CHANGELOG.md" DESTINATION "${doc_dir}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE.txt" RENAME copyright
  DESTINATION "${doc_dir}-record" COMPONENT recorder)

set(llvm ${HOTWEAVE_LLVM_MAJOR})
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME hotweave)
set(CPACK_PACKAGE_CONTACT "Hotweave maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "make a large program faster by relinking it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Records how a program runs, and lays its code out to match while lld links it.")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME hotweave)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_DEPENDS "clang-${llvm}, lld-${llvm}, llvm-${llvm}")
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS linux-perf)
set(CPACK_DEBIAN_RECORDER_PACKAGE_NAME hotweave-record)
set(CPACK_DEBIAN_RECORDER_DESCRIPTION
  "The recorder alone, for servers. It needs no symbols and no LLVM.")
set(CPACK_DEBIAN_RECORDER_PACKAGE_SUGGESTS linux-perf)
include(CPack)
