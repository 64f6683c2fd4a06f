local function refuse(_, name) error("undeclared " .. name, 2) end
setmetatable(_G, { __index = refuse, __newindex = refuse })
state = { kept = true }
print(_G.typo)
-- fault 0: strict_globals_leave_state_alone.lua:4: undeclared typo
-- state: {"kept": true}
