-- A few coroutines that resume, close, yield to and fail on one another at random.
local trial = ...
local pool, wrapped = {}, {}
local body

local function act(inside)
  local slot, action = trial.between(1, 4), trial.between(1, inside and 9 or 6)
  if action == 1 or not pool[slot] then
    pool[slot], wrapped[slot] = coroutine.create(body), coroutine.wrap(body)
  elseif action <= 3 then
    trial.call("resume", coroutine.resume, pool[slot], slot, nil)
  elseif action == 4 then
    trial.note("wrapped", pcall(function() return (wrapped[slot](slot)) end))
  elseif action == 5 then
    trial.call("close", coroutine.close, pool[slot])
  elseif action == 6 then
    trial.note(coroutine.status(pool[slot]), coroutine.isyieldable(), select(2, coroutine.running()))
  elseif action <= 8 then
    trial.note("back", coroutine.yield(slot, "out"))
  else
    error(trial.pick("text", slot, {}))
  end
end

function body(...)
  local _ <close> = setmetatable({}, {
    __close = function(_, problem)
      trial.note("closing", problem)
      assert(trial.between(1, 5) > 1, "failed to close")
    end,
  })
  for _ = 1, trial.between(0, 4) do act(true) end
  return ...
end

for _ = 1, 4000 do act(false) end
