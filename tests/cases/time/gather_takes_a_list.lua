local function later(n) return function() sleep_ticks(n); return n end end
print(json.encode(gather { later(3), spawn(later(1)), later(2) })) -- expect 3: [3,1,2]
print(json.encode(gather {}), select("#", gather())) -- expect 3: []	0
print((pcall(gather, later(1), 5)), (pcall(race))) -- expect 3: false	false
-- end 3: idle
