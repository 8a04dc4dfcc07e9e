# Run on a cluster of two nodes by slurm.test.
set -euxo pipefail
source "$(dirname "$0")/start.sh"
srun='srun --exact --nodes=1 --ntasks=1'
allocate=(salloc --quiet --no-kill --nodes=2 --exclusive)
is_idle() { test -z "$(squeue --noheader --steps)$(squeue --noheader)"; }

# Nothing here can be reached from outside.
test "$(ip -oneline link show up | cut -d' ' -f2)" = lo:

record_guide
"${link[@]}" $(hotweave flags --guide guide.hwp) -o local
flags=$(hotweave flags --guide guide.hwp --distributor --launcher "$srun" --jobs 2)
link+=(-Wl,--thinlto-remote-compiler=./compiler -o out/app)

# Both nodes work. The first job on each waits for the other's.
declare -f eventually >waiting.sh
program compiler 'source waiting.sh; touch seen-$SLURMD_NODENAME
  eventually test -e seen-n1 -a -e seen-n2 && exec clang "$@"'
"${allocate[@]}" "${link[@]}" $flags
cmp local out/app
only_output

# Without an allocation, each job queues for its own. Ctrl-C cancels those that
# run and those that wait. A node's processes have IDs of their own, so the jobs
# are known to have ended by their locks.
program compiler 'exec 9>>held; flock --shared 9; echo >>hanging; exec sleep 600'
interrupt 2 "${link[@]}" $(hotweave flags --distributor --launcher "$srun" --jobs 4)
flock --timeout 60 held true
eventually is_idle
eventually only_output

# A node dies in the middle of a job.
rm -f out/app
program compiler 'source waiting.sh
  test $SLURMD_NODENAME = n1 && eventually test -e doomed && exec clang "$@"
  touch doomed; exec sleep 600'
"${allocate[@]}" "${link[@]}" $flags 2>log &
eventually test -e doomed
kill -KILL "$SECOND_NODE"
wait $!
grep 'was lost; trying again' log
cmp local out/app
only_output
