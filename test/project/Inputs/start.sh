# Usage: source start.sh PROJECT. Enters a copy of it, outside the checkout.
inputs=$(dirname "${BASH_SOURCE[0]}")
outside=$(realpath "$(mktemp -d)")
trap 'rm -rf "$outside"' EXIT
cp -r "$inputs/$1" "$outside/${2:-a folder}"
cd "$outside/${2:-a folder}"

build_id() { llvm-readelf --notes "$1" | grep 'Build ID'; }
same_build() { first=$(build_id "$1") && second=$(build_id "$2") && test "$first" = "$second"; }
# Only a profile splits a function.
is_optimized() { symbols=$(llvm-nm "$1") && grep -q '\.cold' <<< "$symbols"; }
is_baseline() { symbols=$(llvm-nm "$1") && test -n "$symbols" && ! grep -q '\.cold' <<< "$symbols"; }
