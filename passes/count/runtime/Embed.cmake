# Writes OUTPUT, a C++ string literal with the run-time code of a counting build
# as assembly for TRIPLE. It takes CLANG, ROOT (the checkout) and ASSEMBLY.

function(run_clang result)
  execute_process(COMMAND "${CLANG}" --target=${TRIPLE} "-I${ROOT}" ${ARGN} -o -
    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

run_clang(written -E -P "${ASSEMBLY}")
run_clang(compiled -S -Os -Wall -Wextra -Werror -fPIC -ffreestanding -ffunction-sections
  -mgeneral-regs-only -fno-stack-protector -fno-asynchronous-unwind-tables -fno-unwind-tables
  -fno-ident -fno-addrsig -fno-verbose-asm "${CMAKE_CURRENT_LIST_DIR}/Attach.c")

# The text joins another module, so its labels and its file's name must not clash.
string(REPLACE ".L" ".Lhotweave_" compiled "${compiled}")
string(REGEX REPLACE "\t\\.file[^\n]*\n" "" compiled "${compiled}")
file(WRITE "${OUTPUT}" "R\"assembly(${written}${compiled})assembly\"\n")
