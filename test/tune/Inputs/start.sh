# Usage: source start.sh. Enters a new folder outside the checkout, with a space in its name.
inputs=$(dirname "${BASH_SOURCE[0]}")
source "$inputs/../../Inputs/outside.sh"

# profile_of BINARY: a profile in which main ran. It shows no time, so it rules no remedy out.
profile_of() { "$PYTHON" "$inputs/../../Inputs/make_profile.py" "$1" "${@:2}" main=90 > p.fdata && hotweave merge --binary "$1" p.fdata -o p.hwp; }
needed() { llvm-readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | xargs; }
