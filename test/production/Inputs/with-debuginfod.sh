# Usage, in a new network namespace: with-debuginfod.sh FOLDER BUILD-IDS COMMAND...
# Runs the command while debuginfod serves the folder. Nothing answers at the first address
# that the command is given.
set -e
folder=$1 ids=$2 && shift 2
ip link set lo up
export DEBUGINFOD_CACHE_PATH=$(mktemp -d)
debuginfod -d :memory: -p 8002 -c 1 -C2 -F "$folder" &> "$DEBUGINFOD_CACHE_PATH/server.log" &
server=$!
trap 'kill $server; wait $server || true; rm -rf "$DEBUGINFOD_CACHE_PATH"' EXIT
serves() {
  DEBUGINFOD_CACHE_PATH=$DEBUGINFOD_CACHE_PATH/probe DEBUGINFOD_URLS=http://127.0.0.1:8002 \
    llvm-debuginfod-find "$@" &> /dev/null
}
SECONDS=0
for id in $ids; do
  until serves --executable "$id" && serves --debuginfo "$id"; do
    kill -0 $server && test $SECONDS -lt 120 || exit 1
    sleep 0.1
  done
done
DEBUGINFOD_URLS='http://127.0.0.1:8001 http://127.0.0.1:8002' "$@"
