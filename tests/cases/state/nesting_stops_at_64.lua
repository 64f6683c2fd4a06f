local function nest(levels) return levels == 1 and {} or { nest(levels - 1) } end
print(#json.encode(nest(64)), (pcall(json.encode, nest(65)))) -- expect 0: 128	false
scope("deep").x = nest(64)
-- warns: nested more than 64 deep
