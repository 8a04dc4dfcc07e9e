// Usage: mujs training.js RUNS. A mix of text processing, objects and calls.
var seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function countWords() {
  var parts = [], counts = {}, i;
  for (i = 0; i < 9000; i++) parts.push(String.fromCharCode(97 + random(26)) + random(40));
  for (i = 0; i < parts.length; i += 30)
    parts.slice(i, i + 30).join(" ").split(/\s+/).forEach(function (word) {
      counts[word] = (counts[word] || 0) + 1;
    });
  return Object.keys(counts).sort(function (a, b) {
    return counts[b] - counts[a] || (a < b ? -1 : 1);
  })[0].toUpperCase();
}

function Account(name) {
  this.name = name;
  this.balance = 0;
  this.log = [];
}
Account.prototype.pay = function (amount) {
  if (amount > this.balance + 900) throw new Error("overdrawn");
  this.balance = Math.floor(this.balance - amount / 3 + 150);
  if (this.log.push(amount) > 4) this.log.shift();
};

function runBank() {
  var accounts = [], refused = 0, i;
  for (i = 0; i < 300; i++) accounts[i] = new Account("a" + i);
  for (i = 0; i < 25000; i++) {
    try {
      accounts[random(300)].pay(random(1000));
    } catch (error) {
      refused++;
    }
  }
  return refused + JSON.parse(JSON.stringify(accounts)).length;
}

function grow(depth) {
  return depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) };
}
function size(tree) {
  return tree ? 1 + size(tree.left) + size(tree.right) : 0;
}

function sieve(limit) {
  var composite = [], hash = 0, i, j;
  for (i = 0; i <= limit; i++) composite[i] = false;
  for (i = 2; i <= limit; i++) {
    if (composite[i]) continue;
    hash = ((hash << 3) ^ i) & 0xffffff;
    for (j = i * i; j <= limit; j += i) composite[j] = true;
  }
  return hash;
}

for (var run = 0; run < scriptArgs[0]; run++)
  print(countWords(), runBank(), size(grow(14)), sieve(90000));
