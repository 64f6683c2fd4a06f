local before = state
state.old = 1
state = { fresh = 2 }
print(before == state, before.old, before.fresh) -- expect 0: true	nil	2
state = state or {}
print((pcall(function() state = nil end))) -- expect 0: false
setmetatable(_G, { __index = function(_, name) error("undefined: " .. name) end })
state = { fresh = state.fresh + 1 }
-- state: {"fresh": 3}
