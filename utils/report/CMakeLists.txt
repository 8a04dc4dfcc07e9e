hotweave_add_library(HotweaveReport
  Arrangement.cpp
  Page.cpp)
target_link_libraries(HotweaveReport PUBLIC HotweaveRelink)

# The page's files become one string in the command.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  page.html page.css overview.js functions.js)
file(READ page.html page)
file(READ page.css STYLE)
file(READ overview.js OVERVIEW_SCRIPT)
file(READ functions.js FUNCTIONS_SCRIPT)
file(CONFIGURE OUTPUT PageTemplate.inc CONTENT "R\"page(${page})page\"" @ONLY)
target_include_directories(HotweaveReport PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
