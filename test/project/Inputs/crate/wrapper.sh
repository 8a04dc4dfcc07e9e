#!/bin/sh
# The user's own wrapper, which notes each command.
echo "$*" >> "$(dirname "$0")/commands"
exec "$@"
