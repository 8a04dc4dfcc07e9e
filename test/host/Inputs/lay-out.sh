# lay-out.sh CLANG ARGUMENT...
# Relinks an object of link/Inputs/pick.c with an invented profile, and checks
# that all of it took effect.
set -eux
link=("$@" -O2 -flto=thin -Wl,-mllvm,-verify-machineinstrs -o app)
hotweave optimize --prepare -- "${link[@]}"
./app >expected
"$PYTHON" "$(dirname "$0")/../../Inputs/make_profile.py" app main=1 pick:fourth=900 >p.fdata
hotweave merge --binary app p.fdata -o p.hwp
hotweave optimize --profile p.hwp --min-share 1 -- "${link[@]}"
./app | diff expected -
llvm-nm app | grep pick.cold
