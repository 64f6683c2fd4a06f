-- The table's order is cached by the time that the floats arrive.
local t = { [10] = true }
for _ in pairs(t) do t[20] = true end
for _ in pairs(t) do t[8 / 2], t[-0.0] = true, true end
rawset(t, 2 ^ 53, true)
t[2 ^ 63], t[4.5] = true, true
local keys = {}
for key in pairs(t) do keys[#keys + 1] = key end
print(table.concat(keys, " "))
-- expect 0: 0 4 4.5 10 20 9007199254740992 9.2233720368548e+18
