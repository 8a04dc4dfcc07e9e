# relink.sh FOLDER FLAG...
# Builds the `kinds` program into FOLDER as `base`, as `profiled`, in which all
# but the shortest way through each function is cold, and as `random-SEED`. All
# must behave and unwind alike. The environment may set SEEDS, LTO, SOURCES, a
# RUNNER, in UNWIND an option for compare-unwind, and GUIDED to give all a guide.
set -eu
here=$(dirname "$(readlink -f "$0")")
rm -rf "$1" && mkdir -p "$1" && cd "$1" && shift
flags=(-O2 "-flto=${LTO:-thin}" -Qunused-arguments "$@")
for source in ${SOURCES:-"$here/kinds.c" "$here/kinds.cpp"}; do
  case $source in *.cpp) standard=c++20 ;; *) standard=gnu17 ;; esac
  clang "${flags[@]}" "-std=$standard" -c "$source" -o "$(basename "$source").o"
done

link_and_run() {
  hotweave flags --response-file "$1.flags" "${@:2}" ${guide:-} >/dev/null
  clang++ "${flags[@]}" ./*.o "@$1.flags" -Wl,-mllvm,-verify-machineinstrs -o "$1"
  # A wrong unwind table can make a throw loop for ever.
  prlimit --cpu=10 ${RUNNER:-} "./$1" >"$1.out"
  diff base.out "$1.out"
}

invent_profile() {
  "$PYTHON" "$here/../../Inputs/make_profile.py" "$1" '*=100' >"$1.fdata"
  hotweave merge --binary "$1" -o "$1.hwp" "$1.fdata"
}

link_and_run base
grep -q '^done' base.out
if [ -n "${GUIDED:-}" ]; then
  link_and_run probed --probes
  invent_profile probed
  guide=--guide=probed.hwp
  link_and_run base
  diff probed.out base.out
  hotweave verify "$guide" --min-share 0.9 base
fi
invent_profile base
link_and_run profiled --profile base.hwp
hotweave verify --profile base.hwp profiled >verdict
llvm-nm -n profiled >symbols
relinked=(profiled)
for seed in ${SEEDS:-1}; do
  link_and_run "random-$seed" "--random-seed=$seed"
  relinked+=("random-$seed")
done
"$PYTHON" "$here/../../../utils/compare-unwind" ${UNWIND:-} base "${relinked[@]}"
