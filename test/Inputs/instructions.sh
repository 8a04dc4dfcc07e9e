# instructions BINARY prints each function's code, less what its place decides.
instructions() {
  llvm-objdump -d --section=.text --section=.text.{hot,unlikely,split} \
    --no-show-raw-insn --no-leading-addr "$1" 2>/dev/null |
    sed -E 's/-?0x[0-9a-f]+(\(%rip\)| <)/\1/; s/ *#.*//; /int3/d; /^Disassembly/d' |
    awk -v RS= '/^</ {gsub("\n", ";"); print}' | sort
}
