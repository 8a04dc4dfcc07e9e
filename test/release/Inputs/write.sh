# write.sh HOTWEAVE
# How the files in this folder were made, by the command of commit 098a615. They
# stand for files that users keep, so never write them with a later one.
set -eu
hotweave=$1 here=$(cd "$(dirname "$0")" && pwd) work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/app.c" .
clang -O2 -flto=thin -c app.c
link() { clang -O2 -flto=thin app.o $("$hotweave" flags "${@:2}") -o "$1"; }
record() { "$hotweave" record --mode exact -o "$2" -- "./$1" >expected; }

link plain && record plain plain.hwp
link probed --probes && record probed probed.fdata
"$hotweave" merge --binary probed probed.fdata -o guide.hwp
link guided --guide guide.hwp && record guided layout.hwp
link final --guide guide.hwp --profile layout.hwp

gzip -9n probed final
chmod -x probed.gz final.gz
cp probed.gz final.gz probed.fdata guide.hwp layout.hwp plain.hwp expected "$here"
