# Usage: gawk -f timing.awk RUNS. It joins two made-up tables, wraps text and places queens.
function join_orders(    i, fields, price, spent, name, most) {
  for (i = 0; i < 2000; i++)
    price["item" i] = i % 97 + 0.5
  for (i = 0; i < 120000; i++) {
    split("client" (i * 31 % 1009) ",item" (i * 17 % 2300) "," (i % 5), fields, ",")
    if (fields[2] in price)
      spent[fields[1]] += price[fields[2]] * fields[3]
  }
  for (name in spent)
    if (spent[name] > most)
      most = spent[name]
  return most
}

function wrap(    i, word, line, lines) {
  for (i = 0; i < 50000; i++) {
    $0 = "Entry " i " was Moved to shelf " i % 40
    gsub(/[0-9]+/, "#")
    for (word = 1; word <= NF; word++) {
      if (length(line) + length($word) > 60) {
        lines += match(line, /shelf/) > 0
        line = ""
      }
      line = line " " tolower($word)
    }
  }
  return lines
}

function queens(row, side,    column, total) {
  if (row == side)
    return 1
  for (column = 0; column < side; column++) {
    if (file[column] || rising[row + column] || falling[row - column + side])
      continue
    file[column] = rising[row + column] = falling[row - column + side] = 1
    total += queens(row + 1, side)
    file[column] = rising[row + column] = falling[row - column + side] = 0
  }
  return total
}

BEGIN {
  for (run = 0; run < ARGV[1] + 0; run++)
    print join_orders(), wrap(), queens(0, 9)
}
