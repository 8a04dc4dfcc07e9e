# Usage: gawk -f training.awk RUNS. It summarises a made-up server log, and counts primes.
function pick(limit) {
  seed = (seed * 16807) % 2147483647
  return seed % limit
}

function summarize(    i, parts, bytes, pages, page, total, sorted) {
  for (i = 0; i < 90000; i++) {
    $0 = sprintf("10.0.%d.%d GET /docs/page%d.html %d %d", pick(4), pick(250), pick(900),
                 pick(10) ? 200 : 404, pick(50000))
    if ($4 != 200 || $3 ~ /page[0-9]\./)
      continue
    split($1, parts, ".")
    bytes[parts[3], parts[4]] += $NF
    page = substr($3, index($3, "page"))
    sub(/\.html$/, "", page)
    pages[toupper(page)]++
  }
  for (page in pages)
    total += length(page) * pages[page]
  return total " " asort(bytes, sorted) " " sorted[1]
}

function primes(limit,    i, j, composite, found) {
  for (i = 2; i <= limit; i++) {
    if (i in composite)
      continue
    found++
    for (j = i * i; j <= limit; j += i)
      composite[j] = 1
  }
  return found
}

BEGIN {
  seed = 1
  for (run = 0; run < ARGV[1] + 0; run++)
    print summarize(), primes(350000)
}
