// Usage: mujs timing.js RUNS. An expression parser, an edit distance and a cellular automaton.
function parse(text) {
  var tokens = text.match(/\d+|\S/g), at = 0;
  function chain(operator, operand) {
    var node = operand();
    while (tokens[at] === operator) {
      at++;
      node = { operator: operator, operands: [node, operand()] };
    }
    return node;
  }
  function atom() {
    if (tokens[at++] !== "(") return parseInt(tokens[at - 1], 10);
    var inner = sum();
    at++;
    return inner;
  }
  function product() { return chain("*", atom); }
  function sum() { return chain("+", product); }
  return sum();
}

function evaluate(node) {
  if (typeof node === "number") return node;
  var values = node.operands.map(evaluate);
  switch (node.operator) {
    case "+": return values[0] + values[1];
    default: return (values[0] * values[1]) % 9973;
  }
}

function calculate() {
  var total = 0;
  for (var i = 0; i < 2500; i++)
    total += evaluate(parse("(" + i + " + 17) * (3 + " + (i % 13) + " * (41 + 5)) + 8"));
  return total;
}

function distance(a, b) {
  var above = [], row, i, j;
  for (j = 0; j <= b.length; j++) above.push(j);
  for (i = 1; i <= a.length; i++, above = row) {
    row = [i];
    for (j = 1; j <= b.length; j++) {
      var change = a.charAt(i - 1) === b.charAt(j - 1) ? 0 : 1;
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change);
    }
  }
  return above[b.length];
}

function compareNames() {
  var total = 0;
  for (var i = 0; i < 250; i++) total += distance("invoice-" + i * 7919 + ".txt", "voices-" + i + ".text");
  return total;
}

function evolve(width, steps) {
  var cells = [], i;
  for (i = 0; i < width; i++) cells.push(i % 11 === 0 ? 1 : 0);
  function next(cell, place, all) {
    return (110 >> (all[(place + width - 1) % width] * 4 + cell * 2 + all[(place + 1) % width])) & 1;
  }
  while (steps--) cells = cells.map(next);
  return cells.join("").indexOf("11111");
}

for (var run = 0; run < scriptArgs[0]; run++) print(calculate(), compareNames(), evolve(300, 350));
