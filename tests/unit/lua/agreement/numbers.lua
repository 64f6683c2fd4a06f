local trial = ...

for _ = 1, 200 do
  trial.call("seed", math.randomseed, trial.between(-5, 1 << 40), trial.pick(nil, trial.between(0, 9)))
  for _ = 1, 5 do
    trial.call("random", math.random)
    trial.call("random", math.random, trial.between(-1, 9))
    trial.call("random", math.random, trial.between(-50, 50), trial.between(0, 1 << trial.between(0, 45)))
    trial.call("random", math.random, trial.pick(math.mininteger, -1, 0), math.maxinteger)
  end
end

-- The last bits of these are the C library's choice.
local function rounded(fn)
  return function(...)
    local result = fn(...)
    return result ~= result and "nan" or ("%.9g"):format(result)
  end
end

local function number()
  local edge = trial.pick(0, -0.0, 1, -1, math.huge, -math.huge, 0 / 0, 1e300, 1e-310)
  return trial.pick(trial.between(-9999, 9999) / 9973, trial.between(-1 << 30, 1 << 30) / 1000003, edge)
end

for _ = 1, 400 do
  for _, name in ipairs { "sin", "cos", "tan", "asin", "acos", "exp", "log", "atan" } do
    trial.call(name, rounded(math[name]), number())
  end
  trial.call("atan", rounded(math.atan), number(), number())
  trial.call("log", rounded(math.log), number(), trial.pick(2, 10, 3, 0.5))
end
