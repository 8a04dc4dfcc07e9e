helpers=$(dirname "${BASH_SOURCE[0]}")

id_of() { llvm-readelf --notes "$1" | sed -n 's/.*Build ID: //p'; }
stored() { id=$(id_of "$2") && echo "$1/.build-id/${id:0:2}/${id:2}"; }
# Usage: holds FILE EXPRESSION. See holds.py.
holds() { "$PYTHON" -B "$helpers/holds.py" "$@"; }
# Usage: rate BURSTS COVERAGE < RECORDING. See rate.py.
rate() { "$PYTHON" -B "$helpers/rate.py" "$@"; }
# Usage: record OUTPUT COMMAND... How much a recording sees depends on the machine's load,
# so it is given a fixed quality.
record() { output=$1 && shift && hotweave-record -o "$output.raw" -- "$@" > /dev/null &&
  rate 500 0.99 < "$output.raw" > "$output" && rm "$output.raw"; }
