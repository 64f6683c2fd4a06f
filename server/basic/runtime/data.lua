-- Plain data, as JSON and the room's state hold it: to and from arrays and records, and by path.
local R, host = ...

local NULL = R.NULL

local function key_of(field)
  field.key = field.key or field.name:match("^[^#$]*")
  return field.key
end

function R.to_data(value, kind)
  if kind.zero ~= nil then return value end
  if kind.element then
    local list = array()
    for i = 0, value.n do list[i + 1] = R.to_data(value[i], kind.element) end
    return list
  end
  local object = map()
  for _, field in ipairs(kind) do
    local item = R.to_data(value[field.name], field.kind)
    if item ~= NULL then object[key_of(field)] = item end
  end
  return object
end

local function find_member(object, key)
  if object[key] ~= nil then return object[key] end
  for name, member in pairs(object) do
    if type(name) == "string" and name:lower() == key:lower() then return member end
  end
end

function R.from_data(data, kind)
  if data == nil or data == NULL then return R.new(kind) end
  if kind.convert then return kind.convert(data) end
  local wanted = kind.element and "an array" or "a record"
  if type(data) ~= "table" then R.mismatch(wanted, data) end
  if next(data) ~= nil and host.is_list(data) ~= (kind.element ~= nil) then
    R.fail("expected %s, but the value is %s", wanted, kind.element and "a record" or "an array")
  end
  if kind.element then
    local items = {}
    for i = 1, #data do items[i] = R.from_data(data[i], kind.element) end
    return R.list(items)
  end
  local record = R.new(kind)
  for _, field in ipairs(kind) do
    local member = find_member(data, key_of(field))
    if member ~= nil then record[field.name] = R.from_data(member, field.kind) end
  end
  return record
end

-- nil for no text, as for null.
function R.decode(text)
  if text and text ~= "" then return (json.decode(text)) end
end

function R.toJSON(value, kind)
  return host.encode(R.to_data(value, kind))
end

function R.fromJSON(value, kind, text)
  R.assign(value, R.from_data(R.decode(text), kind), kind)
end

function R.JsonText(value)
  return value == NULL and "null" or host.encode(value)
end

-- A path counts a list's items from 0, as BASIC does.
local function key_in(container, step)
  local number = step:find("^%d+$") and math.tointeger(tonumber(step))
  if not number or container[step] ~= nil then return step end
  if host.is_list(container) then return number + 1 end
  return container[number] ~= nil and number or step
end

function R.get_path(value, path)
  for step in path:gmatch("[^.]+") do
    if type(value) ~= "table" then return NULL end
    if step == "length" and host.is_list(value) then
      value = #value - 1
    else
      value = value[key_in(value, step)]
    end
  end
  return value == nil and NULL or value
end

function R.JsonGet(text, path)
  return R.get_path(R.decode(text), path)
end

local function store(container, key, value, path)
  if not host.is_list(container) then
    container[key] = value
  elseif type(key) ~= "number" or key > #container + 1 then
    R.fail('cannot set "%s": it leads into a list, and not to an item or to its end', path)
  elseif value ~= nil then
    container[key] = value
  else
    table.remove(container, key)
  end
end

-- Makes the objects on the way. NULL removes what is there.
function R.set_path(container, path, value)
  if type(value) == "userdata" then R.fail("a task handle cannot be stored in the state") end
  if value == NULL then value = nil end
  -- It may be another part of the state, which must not change along with this one.
  if type(value) == "table" then value = json.decode(host.encode(value)) end
  local key
  for step in path:gmatch("[^.]+") do
    if key then
      if type(container[key]) ~= "table" then
        if value == nil then return end
        store(container, key, {}, path)
      end
      container = container[key]
    end
    key = key_in(container, step)
  end
  if not key then R.fail("the path is empty") end
  store(container, key, value, path)
end
