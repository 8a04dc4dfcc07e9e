hotweave_add_library(HotweaveReport
  Arrangement.cpp
  Comparison.cpp
  HeatMap.cpp
  Page.cpp
  ProgramData.cpp
  SourceLines.cpp)
target_link_libraries(HotweaveReport PUBLIC HotweaveMatching HotweaveRecord HotweaveVerify
  PRIVATE LLVMDebugInfoDWARF)

# The page's files become one string in the command. Its scripts share one
# scope, and each uses only the scripts that come before it.
set(scripts text.js names.js data.js view.js project.js summary.js heatmaps.js
  columns.js table.js orders.js detail.js main.js)
list(TRANSFORM scripts PREPEND page/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  page/page.html page/page.css ${scripts})
file(READ page/page.html page)
file(READ page/page.css STYLE)
set(SCRIPT "")
foreach(script IN LISTS scripts)
  file(READ ${script} text)
  string(APPEND SCRIPT "\n${text}")
endforeach()
file(CONFIGURE OUTPUT PageTemplate.inc CONTENT "R\"page(${page})page\"" @ONLY)
target_include_directories(HotweaveReport PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
