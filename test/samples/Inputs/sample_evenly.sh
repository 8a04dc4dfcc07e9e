# sample_evenly.sh BINARY FUNCTION...
# Prints fdata with three samples on each instruction of the functions, up to the
# first return.
set -eu -o pipefail
echo no_lbr
for function in "${@:2}"; do
  llvm-objdump --no-show-raw-insn "--disassemble-symbols=$function" "$1" |
    awk '/^ +[0-9a-f]+:/ && !done {print $1; done = $2 ~ /^ret/}' | tr -d : >addresses
  start=$(head -1 addresses)
  while read -r address; do
    printf '1 %s %x 3\n' "$function" $((0x$address - 0x$start))
  done <addresses
done
