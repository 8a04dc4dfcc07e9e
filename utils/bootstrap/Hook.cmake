# Runs in the first project() call, so that the source tree needs no patch.

find_package(Hotweave REQUIRED CONFIG HINTS "${CMAKE_CURRENT_LIST_DIR}/../../build")

function(hotweave_lay_out_bootstrap_target)
  set(guide "")
  if(HOTWEAVE_GUIDE)
    set(guide GUIDE "${HOTWEAVE_GUIDE}")
  endif()
  if(HOTWEAVE_TRAIN)
    if(HOTWEAVE_GUIDED)
      set(guide GUIDED)
    endif()
    hotweave_optimize(${HOTWEAVE_TARGET} TRAIN ${HOTWEAVE_TRAIN}
      MODE ${HOTWEAVE_MODE} REPEAT_TRAINING ${guide})
  elseif(HOTWEAVE_PROFILE)
    hotweave_optimize(${HOTWEAVE_TARGET} PROFILE "${HOTWEAVE_PROFILE}" ${guide})
  elseif(HOTWEAVE_PROBES)
    hotweave_prepare(${HOTWEAVE_TARGET} PROBES ${guide})
  else()
    hotweave_prepare(${HOTWEAVE_TARGET} ${guide})
  endif()
endfunction()

# By then every target exists.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL hotweave_lay_out_bootstrap_target)
