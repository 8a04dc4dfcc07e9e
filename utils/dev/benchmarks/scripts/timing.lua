-- Usage: lua timing.lua RUNS. A serialiser and its parser, a path search and a simulation.
local function encode(value, out)
  local kind = type(value)
  if kind == "table" then
    out[#out + 1] = "("
    for _, item in ipairs(value) do encode(item, out) end
    out[#out + 1] = ")"
  else
    out[#out + 1] = kind == "string" and '"' .. value .. '"' or tostring(value)
  end
  return out
end

local function decode(text, at)
  at = text:find("%S", at)
  local first = text:sub(at, at)
  if first == '"' then return text:match('^"([^"]*)"()', at) end
  if first ~= "(" then
    local digits, after = text:match("^(%d+)()", at)
    return tonumber(digits), after
  end
  local list = {}
  at = at + 1
  while text:byte(at + 1) ~= 41 do list[#list + 1], at = decode(text, at) end
  return list, at + 2
end

local function round_trip()
  local rows = {}
  for i = 1, 16000 do rows[i] = {i, "row" .. i % 91, {i * 31 % 1000, "x"}} end
  return #decode(table.concat(encode(rows, {}), " "), 1)
end

local Heap = {}
Heap.__index = Heap
function Heap:push(item)
  local i = #self + 1
  while i > 1 and self[i // 2].cost > item.cost do self[i], i = self[i // 2], i // 2 end
  self[i] = item
end
function Heap:pop()
  local top, last, i = self[1], table.remove(self), 1
  local size = #self
  if size == 0 then return top end
  while 2 * i <= size do
    local child = 2 * i
    if child < size and self[child + 1].cost < self[child].cost then child = child + 1 end
    if last.cost <= self[child].cost then break end
    self[i], i = self[child], child
  end
  self[i] = last
  return top
end

local function cheapest_path(side)
  local open, best = setmetatable({}, Heap), {}
  local function reach(x, y, cost)
    local key = x * side + y
    if math.min(x, y) < 0 or math.max(x, y) >= side or best[key] then return end
    best[key] = cost + (x * 7 + y * y) % 10
    open:push({x = x, y = y, cost = best[key]})
  end
  reach(0, 0, 0)
  while #open > 0 do
    local at = open:pop()
    reach(at.x + 1, at.y, at.cost); reach(at.x - 1, at.y, at.cost)
    reach(at.x, at.y + 1, at.cost); reach(at.x, at.y - 1, at.cost)
  end
  return best[side * side - 1]
end

local function swing_springs()
  local beads = {}
  for i = 1, 100 do beads[i] = {place = i % 7 * 0.1, speed = 0.0} end
  for _ = 1, 7000 do
    for i = 2, #beads - 1 do
      local bead = beads[i]
      local pull = beads[i - 1].place + beads[i + 1].place - 2 * bead.place
      bead.speed = bead.speed + pull * 0.01
      bead.place = bead.place + bead.speed * 0.01
    end
  end
  return string.format("%.6f", beads[50].place)
end

for _ = 1, tonumber(arg[1]) do print(round_trip(), cheapest_path(230), swing_springs()) end
