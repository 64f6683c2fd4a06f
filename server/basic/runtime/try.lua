-- TRY. Each protected call uses the C stack, on which Lua allows 200 calls, until its coroutine
-- yields. So deep recursion goes on in a coroutine that yields now and then, and is resumed at once.
local R, host = ...

local running, xpcall, locate = coroutine.running, xpcall, host.locate

local BETWEEN_YIELDS, DEEPEST = 64, 3000

-- By coroutine: how many protected calls it is in.
local depths = {}

local protect

local function protect_in_coroutine(...)
  local resume = coroutine.wrap(function(...) return true, protect(...) end)
  while true do
    local has_ended, ok, jump, a, b = resume(...)
    if has_ended then return ok, jump, a, b end
  end
end

function protect(block, message, problem)
  local thread, is_task = running()
  local outer = depths[thread]
  local depth = (outer or 0) + 1
  if depth % BETWEEN_YIELDS == 0 then
    if is_task then return protect_in_coroutine(block, message, problem) end
    coroutine.yield()
  end
  if depth > DEEPEST then R.fail("stack overflow: calls are nested too deeply") end
  depths[thread] = depth
  local ok, jump, a, b = xpcall(block, locate, message, problem)
  depths[thread] = outer
  return ok, jump, a, b
end

-- Each block returns the number of the jump that left it, if one did, and that jump's values.
function R.try(body, handler, cleanup)
  local ok, jump, a, b = protect(body)
  if not ok and handler then
    local problem, message = locate(jump)
    if not cleanup then return handler(message, problem) end
    ok, jump, a, b = protect(handler, message, problem)
  end
  if cleanup then
    local own_jump, own_a, own_b = cleanup()
    if own_jump then return own_jump, own_a, own_b end
  end
  if not ok then error(jump, 0) end
  return jump, a, b
end
