-- Usage: lua training.lua RUNS. A mix of text processing, tables and calls.
local seed = 1
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 256 % limit + 1
end

local function count_words()
  local parts = {}
  for i = 1, 60000 do
    parts[i] = string.char(96 + random(26), 96 + random(9)) .. random(40)
  end
  local counts, words = {}, {}
  for word in table.concat(parts, " "):gmatch("%w+") do
    counts[word] = (counts[word] or 0) + 1
  end
  for word in pairs(counts) do words[#words + 1] = word end
  table.sort(words, function(a, b)
    if counts[a] ~= counts[b] then return counts[a] > counts[b] end
    return a < b
  end)
  return words[1]:upper()
end

local Account = {}
Account.__index = Account
function Account.new(name) return setmetatable({name = name, balance = 0.0, log = {}}, Account) end
function Account:pay(amount)
  if amount > self.balance + 900 then error("overdrawn") end
  self.balance = self.balance * 1.0001 - amount / 3 + 150
  table.insert(self.log, amount)
  if #self.log > 8 then table.remove(self.log, 1) end
end

local function run_bank()
  local accounts, refused = {}, 0
  for i = 1, 500 do accounts[i] = Account.new(("a%03d"):format(i)) end
  for _ = 1, 120000 do
    local account = accounts[random(500)]
    if not pcall(account.pay, account, random(1000)) then refused = refused + 1 end
  end
  return refused
end

local function walk_trees()
  local function grow(depth)
    if depth == 0 then return {} end
    return {grow(depth - 1), grow(depth - 1)}
  end
  local function leaves(tree)
    if not tree[1] then return coroutine.yield(1) end
    for _, branch in ipairs(tree) do leaves(branch) end
  end
  local total = 0
  for one in coroutine.wrap(function() leaves(grow(16)) end) do total = total + one end
  return total
end

local function sieve_and_integrate()
  local composite, hash, area = {}, 0, 0.0
  for i = 1, 300000 do composite[i] = false end
  for i = 2, 300000 do
    if not composite[i] then
      hash = (hash << 3 ~ i) & 0xffffff
      for j = i * i, 300000, i do composite[j] = true end
    end
  end
  local x = 0.0
  while x <= 1.0 do
    area = area + math.sqrt(1 - x * x) * 4e-6
    x = x + 4e-6
  end
  return hash + math.floor(area * 1000)
end

local function compile_chunks()
  local total = 0
  for i = 1, 4000 do
    local text = ("local a, b = ... if a > %d then return a - b end return a + b"):format(i)
    total = total + load((text:gsub("%f[%w]b%f[%W]", "second")))(i % 77, #text:sub(i % 9))
  end
  return total
end

for _ = 1, tonumber(arg[1]) do
  print(count_words(), run_bank(), walk_trees(), sieve_and_integrate(), compile_chunks())
end
