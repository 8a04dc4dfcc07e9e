# Sourced by each test in its own folder. Leaves the sources, libnative.a and
# the output of a plain build, and defines what the tests share.
inputs=$(dirname "${BASH_SOURCE[0]}")
cp "$inputs"/*.c .
clang -O2 -ffunction-sections -c native.c
llvm-ar rc libnative.a native.o
clang -O2 -ffunction-sections -fuse-ld=lld main.c library.c libnative.a -o plain
./plain >expected

# profile BASELINE SIDE writes SIDE.hwp, in which `step` only calls SIDE.
profile() {
  "$PYTHON" "$inputs/../../Inputs/make_profile.py" "$1" main:step,step,step=100 \
    "step:$2=300" "$2=300" >"$2.fdata" &&
    hotweave merge --binary "$1" -o "$2.hwp" "$2.fdata"
}

# laid_out BINARY SIDE checks behaviour, the verdict and the split.
laid_out() {
  "./$1" | diff expected - &&
    hotweave verify --profile "$2.hwp" "$1" |
    FileCheck "$inputs/checks.txt" --check-prefix=VERDICT &&
    for part in step step.cold; do llvm-objdump "--disassemble-symbols=$part" "$1"; done |
    FileCheck "$inputs/checks.txt" --check-prefix=SPLIT "-DSIDE=$2"
}

# ordered BINARY SIDE checks that what ran, native or not, lies together.
ordered() {
  llvm-nm -n "$1" | awk '$2 ~ /^[tT]$/ && ++seen <= 5 {print $3}' | sort |
    diff - <(printf '%s\n' helper main native step "$2" | sort)
}

source "$inputs/../../Inputs/instructions.sh"
