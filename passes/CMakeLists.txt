add_subdirectory(host)
add_subdirectory(ir)
add_subdirectory(machine)
