# What the plugin and the command share. Subfolders add their sources to it, or
# make libraries of their own that only the command links.
hotweave_add_library(HotweaveProfile
  Probes.cpp
  Profile.cpp)

add_subdirectory(binary)
add_subdirectory(binding)
add_subdirectory(formats)
add_subdirectory(formats/hwp)
add_subdirectory(formats/perf)
add_subdirectory(record)
