# kinds.sh FOLDER FLAG...
# Builds the `kinds` program into FOLDER, as `base` and as `counting`. Both must
# behave alike, and the counts must be what QEMU sees `base` execute. The
# environment may set SOURCES, a PROCESSOR, and more OPTIONS for `hotweave flags`.
set -eu
tests=$(dirname "$(readlink -f "$0")")/../..
rm -rf "$1" && mkdir -p "$1" && cd "$1" && shift
processor=${PROCESSOR:-x86_64}
qemu=("qemu-$processor" -L "/usr/$processor-linux-gnu")
flags=(-O2 -flto=thin "--target=$processor-linux-gnu" -no-pie -Qunused-arguments -DDEPTH=50 "$@")
for source in ${SOURCES:-"$tests/programs/Inputs/kinds.c" "$tests/programs/Inputs/kinds.cpp"}; do
  case $source in *.cpp) standard=c++20 ;; *) standard=gnu17 ;; esac
  clang "${flags[@]}" "-std=$standard" -c "$source" -o "$(basename "$source").o"
done
link() { clang++ "${flags[@]}" ./*.o -Wl,-mllvm,-verify-machineinstrs $(hotweave flags ${OPTIONS:-} "${@:2}") -o "$1"; }
link base
link counting --count

"${qemu[@]}" -singlestep -d exec,nochain -dfilter 0..0xffffff -D steps ./base >expected
[ "$processor" != x86_64 ] || qemu=()
hotweave record --mode exact --binary counting -o counted.hwp -- "${qemu[@]}" ./counting | diff expected -

# The jumps of computed_goto share their targets, so their edges are shared out.
# The others are calls that follow, in one block, a call that throws.
inexact='computed_goto computed_goto|huge_frame.* thrower|(realigned|shrink_wrapped).* mix'
PYTHONPATH=$tests/../utils "$PYTHON" -B -m dev.stress.true_counts counted.hwp base steps \
  --but "$inexact${BUT:+|$BUT}"
