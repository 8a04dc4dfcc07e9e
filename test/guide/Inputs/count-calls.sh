# count-calls.sh BINARY CALLER CALLEE prints how often CALLER calls or jumps to
# CALLEE, directly or through the PLT. It fails if there is no such caller.
set -euo pipefail
llvm-objdump -d --no-show-raw-insn "$1" | awk -v caller="$2" -v callee="$3" '
  /^[0-9a-f]+ </ { inside = $2 ~ "^<" caller "(\\.[a-z0-9.]+)?>:"; seen += inside }
  inside && $2 ~ /^(call|jmp)/ && $NF ~ "^<" callee "(\\.llvm\\.[0-9]+|@plt)?>" { calls++ }
  END { if (!seen) exit 1; print calls + 0 }'
