# A launcher that holds its jobs until three have started, and logs how many run.
touch running/$$
ls running | wc -l >>crowds
is_open() { test -e open || { test "$(ls running | wc -l)" -ge 3 && touch open; }; }
eventually is_open
"$@"
rm running/$$
