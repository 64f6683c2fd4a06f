-- What the agreement scripts share: random choices that need no library, and a log of calls.
local trial = { lines = {} }
local seed = 1

function trial.between(low, high)
  seed = seed * 6364136223846793005 + 1442695040888963407
  return low + (seed >> 16) % (high - low + 1)
end

function trial.pick(...)
  return (select(trial.between(1, select("#", ...)), ...))
end

-- Joins up to `most` random pieces.
function trial.text(pieces, most)
  local text = ""
  for _ = 1, trial.between(0, most) do text = text .. pieces[trial.between(1, #pieces)] end
  return text
end

function trial.show(...)
  local text = ""
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    local kind = type(value)
    local is_object = kind == "table" or kind == "function" or kind == "thread"
    text = text .. " " .. (is_object and kind or ("%q"):format(value))
  end
  return text
end

function trial.note(...)
  trial.lines[#trial.lines + 1] = trial.show(...)
end

-- The manual does not define the words of an error, so only the failure is compared.
local function outcome(ok, ...)
  return ok and trial.show(...) or "error"
end

function trial.call(name, fn, ...)
  trial.lines[#trial.lines + 1] = name .. trial.show(...) .. " ->" .. outcome(pcall(fn, ...))
end

return trial
