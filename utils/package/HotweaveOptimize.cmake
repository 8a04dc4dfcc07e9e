# hotweave_optimize(<target> PROFILE <file> [GUIDE <file>] [MIN_SHARE <share>]
#                   [PLUGIN_OPTIONS <option>...] [CONFIGURATIONS <name>...])
# hotweave_optimize(<target> TRAIN <command>... [MODE <mode>] [WORKING_DIRECTORY <folder>]
#                   [DEPENDS <file or target>...] [GUIDED | GUIDE <file>]
#                   [REPEAT_TRAINING]
#                   [MIN_SHARE ...] [PLUGIN_OPTIONS ...] [CONFIGURATIONS ...])
# hotweave_prepare(<target> [PROBES | GUIDE <file>] [CONFIGURATIONS ...])
#
# Each sends the target's link through `hotweave optimize`, so the target keeps
# its name, its place and its install rules. The link and the training are
# generated scripts, one of each for a configuration. A script changes, and so
# causes a new link, only when its command does.

function(hotweave_prepare target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PROBES" "GUIDE" "CONFIGURATIONS")
  _hotweave_check_call(hotweave_prepare ${target})
  set(options --prepare)
  set(inputs "")
  if(arg_PROBES)
    list(APPEND options --probes)
  endif()
  _hotweave_add_file(--guide arg_GUIDE)
  _hotweave_launch_link(${target} ${options})
  _hotweave_link_after(${target} ${inputs})
endfunction()

function(hotweave_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GUIDED;REPEAT_TRAINING"
    "PROFILE;GUIDE;MODE;WORKING_DIRECTORY;MIN_SHARE"
    "TRAIN;DEPENDS;PLUGIN_OPTIONS;CONFIGURATIONS")
  _hotweave_check_call(hotweave_optimize ${target})
  set(options "")
  set(inputs ${arg_DEPENDS})

  if(DEFINED arg_PROFILE AND NOT DEFINED arg_TRAIN)
    _hotweave_add_file(--profile arg_PROFILE)
  elseif(DEFINED arg_TRAIN AND NOT DEFINED arg_PROFILE)
    _hotweave_add_training(${target})
  else()
    message(FATAL_ERROR "hotweave_optimize(${target}) needs either PROFILE or TRAIN")
  endif()

  if(arg_REPEAT_TRAINING)
    list(APPEND options --repeat-training)
  endif()
  if(arg_GUIDED)
    list(APPEND options --guided)
  endif()
  _hotweave_add_file(--guide arg_GUIDE)
  if(DEFINED arg_MODE)
    list(APPEND options "--mode=${arg_MODE}")
  endif()
  if(NOT DEFINED arg_MIN_SHARE)
    # Unoptimised functions are left alone, which must not fail a debug build.
    set(arg_MIN_SHARE "$<IF:$<CONFIG:Debug>,0,0.5>")
  endif()
  list(TRANSFORM arg_PLUGIN_OPTIONS PREPEND --plugin-option=)
  _hotweave_launch_link(${target} ${options} "--min-share=${arg_MIN_SHARE}" ${arg_PLUGIN_OPTIONS})
  _hotweave_link_after(${target} ${inputs})
endfunction()

function(_hotweave_check_call caller target)
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${caller}: unknown or without a value: "
      "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    message(FATAL_ERROR "Hotweave works on a link, and ${target} is a ${type}: name the "
      "executable or shared library that uses it")
  endif()
endfunction()

function(_hotweave_quote result word)
  string(REPLACE "'" "'\\''" word "${word}")
  set(${result} "'${word}'" PARENT_SCOPE)
endfunction()

# Generates a file for each configuration, and gives its path. The hash keeps
# two calls for one target apart.
function(_hotweave_write_script result name content)
  string(MD5 hash "${content}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(path "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/hotweave/${name}-${hash}-$<CONFIG>.sh")
  file(GENERATE OUTPUT "${path}" CONTENT "${content}")
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# If <variable> names a file, adds it to the caller's `options` and `inputs`.
function(_hotweave_add_file option variable)
  if(DEFINED ${variable})
    get_filename_component(path "${${variable}}" ABSOLUTE)
    set(options ${options} "${option}=${path}" PARENT_SCOPE)
    set(inputs ${inputs} "${path}" PARENT_SCOPE)
  endif()
endfunction()

# Adds the caller's TRAIN command to its `options`, and the targets that the
# command names to its `inputs`.
function(_hotweave_add_training target)
  set(line "")
  foreach(word IN LISTS arg_TRAIN)
    string(REGEX MATCHALL "\\$<TARGET_FILE:[^$>]+>" named "${word}")
    list(TRANSFORM named REPLACE "^\\$<TARGET_FILE:(.*)>$" "\\1")
    list(REMOVE_ITEM named ${target})
    list(APPEND inputs ${named})
    if(line STREQUAL "" AND word STREQUAL target)
      set(word "$<TARGET_FILE:${target}>")
    elseif(line STREQUAL "" AND word MATCHES "^[A-Za-z0-9_.:+-]+$")
      # The program may be a target that is defined later.
      list(APPEND inputs "$<TARGET_NAME_IF_EXISTS:${word}>")
      set(is_target "$<TARGET_EXISTS:${word}>")
      set(word "$<${is_target}:$<TARGET_FILE:${word}>>$<$<NOT:${is_target}>:${word}>")
    endif()
    _hotweave_quote(word "${word}")
    string(REPLACE "$<TARGET_FILE:${target}>" "'\"$HOTWEAVE_BINARY\"'" word "${word}")
    string(APPEND line " ${word}")
  endforeach()

  get_filename_component(folder "${arg_WORKING_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _hotweave_quote(folder "${folder}")
  _hotweave_version_links(links ${target})
  _hotweave_write_script(script ${target}-train "${links}cd ${folder} && exec${line}\n")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  _hotweave_quote(script "${script}")
  set(options ${options} "--train=sh ${script}" PARENT_SCOPE)
  set(inputs ${inputs} PARENT_SCOPE)
endfunction()

# CMake makes the symbolic links of a target with a VERSION after its link, which
# is too late for training. Gives shell commands that make them.
function(_hotweave_version_links result target)
  set(names "'$<TARGET_FILE_PREFIX:${target}>$<TARGET_FILE_BASE_NAME:${target}>$<TARGET_FILE_SUFFIX:${target}>'")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    string(APPEND names " '$<TARGET_SONAME_FILE_NAME:${target}>'")
  endif()
  set(${result} "for name in ${names}; do
  link=\${HOTWEAVE_BINARY%/*}/$name
  [ \"$link\" -ef \"$HOTWEAVE_BINARY\" ] || ln -sf '$<TARGET_FILE_NAME:${target}>' \"$link\"
done
" PARENT_SCOPE)
endfunction()

# Makes `hotweave optimize <option>...` the target's linker launcher.
function(_hotweave_launch_link target)
  get_property(command GLOBAL PROPERTY HOTWEAVE_COMMAND)
  get_property(plugin GLOBAL PROPERTY HOTWEAVE_PLUGIN)
  set(enabled 1)
  if(DEFINED arg_CONFIGURATIONS)
    list(JOIN arg_CONFIGURATIONS , enabled)
    set(enabled "$<CONFIG:${enabled}>")
  endif()
  set(line "")
  foreach(word IN ITEMS "${command}" optimize ${ARGN})
    _hotweave_quote(word "${word}")
    string(APPEND line " ${word}")
  endforeach()
  _hotweave_write_script(script ${target}-link
    "[ ${enabled} = 1 ] || exec \"$@\"\nexec${line} -- \"$@\"\n")

  # Before CMake 3.27 a launcher takes no generator expression, but link options
  # do. So the link command carries the configuration's name to a dispatcher.
  string(REPLACE "$<CONFIG>.sh" "" stem "${script}")
  _hotweave_quote(quoted_stem "${stem}")
  file(GENERATE OUTPUT "${stem}any.launcher" CONTENT "for word; do case $word in
  -DHOTWEAVE_CONFIG=*) exec sh ${quoted_stem}\"\${word#*=}.sh\" \"$@\";;
esac; done
echo 'hotweave: error: the link command has lost its link options' >&2; exit 1
")
  foreach(language C CXX)
    set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER sh "${stem}any.launcher")
  endforeach()

  # First, so that the project's own choice of LTO or of an lld wins.
  target_compile_options(${target} BEFORE PRIVATE
    "$<$<AND:${enabled},$<COMPILE_LANGUAGE:C,CXX>>:-flto=thin>")
  target_link_options(${target} BEFORE PRIVATE
    "$<${enabled}:-flto=thin>" "$<${enabled}:-fuse-ld=lld>" "-DHOTWEAVE_CONFIG=$<CONFIG>")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${command}" "${plugin}" "${script}")
  get_property(builders GLOBAL PROPERTY HOTWEAVE_BUILT_BY)
  if(builders)
    add_dependencies(${target} ${builders})
  endif()
endfunction()

# Links the target after these files and targets, and again when one changes.
# It waits for the end of the folder, by when its generated files are known.
function(_hotweave_link_after target)
  if(ARGC GREATER 1)
    cmake_language(EVAL CODE
      "cmake_language(DEFER CALL _hotweave_add_stamp ${target} [==[${ARGN}]==])")
  endif()
endfunction()

# The inputs go through a stamp file, because a custom command's DEPENDS
# understands generated files and targets of later folders; LINK_DEPENDS does not.
function(_hotweave_add_stamp target inputs)
  string(MD5 hash "${inputs}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(name ${target}-hotweave-inputs-${hash})
  if(TARGET ${name})
    return()
  endif()
  set(depends "")
  foreach(input IN LISTS inputs)
    _hotweave_locate(input "${input}")
    list(APPEND depends "${input}")
  endforeach()
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/hotweave/${name}-$<CONFIG>.stamp")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${depends} COMMENT "Checking what Hotweave needs for ${target}" VERBATIM)
  add_custom_target(${name} DEPENDS "${stamp}")
  add_dependencies(${target} ${name})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${stamp}")
endfunction()

# A relative name means a target, else a generated file, else a source file.
function(_hotweave_locate result name)
  if(IS_ABSOLUTE "${name}" OR name MATCHES "^\\$<")
    return()
  endif()
  set(path "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  get_source_file_property(is_generated "${path}" GENERATED)
  if(NOT is_generated)
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
  endif()
  if(name MATCHES "^[A-Za-z0-9_.:+-]+$")
    set(is_target "$<TARGET_EXISTS:${name}>")
    set(path "$<${is_target}:${name}>$<$<NOT:${is_target}>:${path}>")
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()
