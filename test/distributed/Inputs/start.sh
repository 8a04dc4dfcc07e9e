# Sourced by each test in its own folder. Leaves the objects of a program of four
# modules, two of them in an archive, and defines what the tests share.
inputs=$(dirname "${BASH_SOURCE[0]}")
source "$inputs/../../Inputs/instructions.sh"
cp "$inputs"/*.c "$inputs/../../guide/Inputs/work.h" .
clang -w -O2 -g -flto=thin -c main.c tally.c mix.c steps.c
mkdir z out
# The archive's path sorts after tally.o, and lld's copies of its members before.
llvm-ar rc z/libparts.a mix.o steps.o
link=(clang -O2 -flto=thin -fuse-ld=lld main.o tally.o z/libparts.a)

# record_guide leaves guide.hwp, and the program's output in `expected`.
record_guide() {
  "${link[@]}" $(hotweave flags --probes --count) -o probed &&
    hotweave record --mode exact -o guide.hwp -- ./probed >expected
}

# program NAME TEXT writes a shell script.
program() { printf '#!/bin/bash\n%s\n' "$2" >"$1" && chmod +x "$1"; }

# A launcher that logs each job's module, and then runs the job.
program logging 'sed -nE "s/^module=.*\b(\w+)\.o\b.*/\1/p" "$1" >>launched; exec "$@"'

# only_output checks that a link has left nothing else in the folder `out`.
only_output() { test -z "$(ls -A out | grep -vx -e app -e app.hotweave)"; }

# eventually COMMAND... waits up to a minute for it to succeed.
eventually() {
  for _ in $(seq 600); do "$@" && return; sleep 0.1; done 2>/dev/null
  return 1
}

# has_ended PID is true of a zombie too, since nothing may be there to reap it.
has_ended() { ! grep -qv '^[0-9]* (.*) Z' "/proc/$1/stat" 2>/dev/null; }

# interrupt COUNT COMMAND... starts the command as a terminal would. Once COUNT
# processes have written their IDs to the file `hanging`, it presses Ctrl-C, and
# checks that they all end.
interrupt() {
  : >hanging
  set -m
  env --default-signal=INT "${@:2}" &
  local group=$! id
  set +m
  hang() { test "$(wc -l <hanging)" -ge "$1"; }
  eventually hang "$1" && kill -INT -- -$group && ! wait $group || return
  for id in $(cat hanging); do eventually has_ended "$id" || return; done
}
