outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
mkdir "$outside/a folder"
cd "$outside/a folder"
