# Builds a configured consumer in ./build, and checks what causes a new link.
set -eux
build() { cmake --build build --parallel "$(nproc)" "$@" >log 2>&1 || { cat log; false; }; }
is_split() { llvm-nm "build/$1" | grep -q step.cold; }

touch consumer/input.txt
build --target prepared
"$1" record -o consumer/app.hwp -- build/prepared 40 >expected
build
# On a slow machine, so small a training can stay thin up to the limit.
grep -v 'training is still too short' log >rest
not grep warning: rest
for name in trained reused; do
  is_split $name
  build/$name 40 | diff expected -
done
test -f build/trained.hwp

build
not grep Linking log
touch consumer/app.hwp
build
grep 'Linking.*reused' log
not grep training log
touch consumer/input.txt
build
grep training log
not grep 'Linking.*reused' log

cmake --install build --prefix installed
test "$(find installed -type f)" = installed/bin/trained
