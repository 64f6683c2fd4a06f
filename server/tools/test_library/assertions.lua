-- t.equal, t.ok and t.near. Each raises at the line that called it.
local library = ...

local LONGEST_VALUE, MOST_DIFFERENCES = 200, 10

local function show(value)
  local text
  if type(value) == "table" or type(value) == "string" then
    local is_json, encoded = pcall(json.encode, value)
    text = is_json and encoded or tostring(value)
  else
    text = math.type(value) == "float" and value - value == 0 and json.encode(value) or tostring(value)
  end
  return #text > LONGEST_VALUE and text:sub(1, utf8.offset(text, 0, LONGEST_VALUE) - 1) .. "..." or text
end

local function compare(actual, expected, path, differences, seen)
  if actual == expected or seen[actual] == expected and expected ~= nil then return end
  if type(actual) ~= "table" or type(expected) ~= "table" then
    local place = path and "at " .. path .. ": " or ""
    differences[#differences + 1] = ("%sexpected %s, got %s"):format(place, show(expected), show(actual))
    return
  end
  seen[actual] = expected
  local keys = {}
  for key in pairs(actual) do keys[key] = true end
  for key in pairs(expected) do keys[key] = true end
  for key in pairs(keys) do
    compare(actual[key], expected[key], (path and path .. "." or "") .. tostring(key), differences, seen)
  end
end

local function fail(message, text)
  error(message and tostring(message) .. ": " .. text or text, 3)
end

library.assertions = {}

function library.assertions.equal(actual, expected, message)
  local differences = {}
  compare(actual, expected, nil, differences, {})
  local shown = math.min(#differences, MOST_DIFFERENCES)
  local rest = #differences > shown and ("\nand %d more"):format(#differences - shown) or ""
  if shown > 0 then fail(message, table.concat(differences, "\n", 1, shown) .. rest) end
end

function library.assertions.ok(value, message)
  if not value then fail(message, "expected a true value, got " .. show(value)) end
end

function library.assertions.near(actual, expected, tolerance, message)
  tolerance = tolerance or 1e-6
  if type(expected) ~= "number" or type(tolerance) ~= "number" then
    error("t.near takes a value, the expected number, a tolerance and a message", 2)
  end
  local is_near = type(actual) == "number" and math.abs(actual - expected) <= tolerance
  if not is_near then
    fail(message, ("expected %s within %s, got %s"):format(show(expected), show(tolerance), show(actual)))
  end
end
