-- Arrays and records. An array holds its elements at 0..n and its highest index as `n`; since no
-- element is nil, only an index out of range reaches the metatable. A type's description has
-- `zero` if it is simple, `element` if it is an array, and otherwise lists a record's fields.
local R = ...

local rawset, setmetatable = rawset, setmetatable

local function out_of_range(array, index)
  if array.n < 0 then R.fail("index %d is out of range: the array is empty", index) end
  R.fail("index %d is out of range: the array has 0 to %d", index, array.n)
end

local bounds = { __index = out_of_range, __newindex = out_of_range }

function R.add_field(record, name, kind, ...)
  record[#record + 1] = { name = name, kind = kind, sizes = ... and { ... } }
end

local new, dim

function new(kind)
  if kind.zero ~= nil then return kind.zero end
  if kind.element then return setmetatable({ n = -1 }, bounds) end
  local record = {}
  for i = 1, #kind do
    local field = kind[i]
    local value = field.kind.zero or new(field.kind)
    if field.sizes then dim(value, field.kind, table.unpack(field.sizes)) end
    record[field.name] = value
  end
  return record
end

function dim(array, kind, highest, inner, ...)
  if highest < -1 then R.fail("an array's highest index cannot be %d", highest) end
  local element, old = kind.element, array.n
  for i = highest + 1, old do array[i] = nil end
  -- `n` follows each step, since the budget may stop this midway.
  for i = old + 1, highest do
    rawset(array, i, element.zero or new(element))
    array.n = i
  end
  array.n = highest
  for i = 0, inner and highest or -1 do dim(array[i], element, inner, ...) end
end

R.new, R.dim = new, dim

local function copy(value, kind)
  local element = kind.element
  if not element then
    local record = {}
    for i = 1, #kind do
      local name, inner = kind[i].name, kind[i].kind
      record[name] = inner.zero == nil and copy(value[name], inner) or value[name]
    end
    return record
  end
  local array = { n = value.n }
  if element.zero == nil then
    for i = 0, value.n do array[i] = copy(value[i], element) end
  else
    table.move(value, 0, value.n, 0, array)
  end
  return setmetatable(array, bounds)
end
R.copy = copy

-- Turns a Lua list into an array.
function R.list(items)
  local count = #items
  table.move(items, 1, count + 1, 0)
  items.n = count - 1
  return setmetatable(items, bounds)
end

-- In this and R.assign, nothing else holds `source`.
function R.overlay(target, source)
  for i = 0, source.n do rawset(target, i, source[i]) end
  target.n = math.max(target.n, source.n)
end

function R.assign(target, source, kind)
  if kind.element then
    dim(target, kind, math.min(target.n, source.n))
    R.overlay(target, source)
  else
    for i = 1, #kind do target[kind[i].name] = source[kind[i].name] end
  end
end

function R.insert(array, kind, value, index)
  local last = array.n
  if value == nil then value = new(kind.element) end
  if index and (index < 0 or index > last + 1) then out_of_range(array, index) end
  rawset(array, last + 1, value)
  array.n = last + 1
  if index then
    table.move(array, index, last, index + 1)
    array[index] = value
  end
end

function R.remove(array, _, index)
  local last = array.n
  if index then
    if index < 0 or index > last then out_of_range(array, index) end
    table.move(array, index + 1, last, index)
  end
  if last >= 0 then
    array[last] = nil
    array.n = last - 1
  end
end

function R.swap(array, _, i, j)
  array[i], array[j] = array[j], array[i]
end

function R.reverse(array)
  for i = 0, (array.n - 1) // 2 do R.swap(array, nil, i, array.n - i) end
end

-- A function that gives what an element is ordered by: itself, or its first field.
local function key_reader(kind)
  local field = kind.element[1]
  return function(element)
    if field then element = element[field.name] end
    return element == true and 1 or element or 0
  end
end

function R.sort(array, kind)
  local items, key = table.move(array, 0, array.n, 1, {}), key_reader(kind)
  local is_plain = kind.element.zero
  table.sort(items, not is_plain and function(a, b) return key(a) < key(b) end or nil)
  table.move(items, 1, #items, 0, array)
end

function R.find(array, kind, wanted)
  local field = kind.element[1]
  for i = 0, array.n do
    local key = array[i]
    if field then key = key[field.name] end
    if key == wanted then return i end
  end
  return -1
end

function R.insertSorted(array, kind, value)
  local key, low, high = key_reader(kind), 0, array.n + 1
  while low < high do
    local middle = (low + high) // 2
    if key(value) < key(array[middle]) then high = middle else low = middle + 1 end
  end
  R.insert(array, kind, value, low)
end
