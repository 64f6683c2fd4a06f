local shared = { 1 }
state = { f = print, nan = 0 / 0, inf = math.huge, list = { 1, print, 3 }, a = shared, b = shared }
state.ring = { kept = true, [true] = 1, [1.5] = 2 }
state.ring.self = state.ring
sleep(5)
-- state: {"list": [1, null, 3], "a": [1], "b": [1], "ring": {"kept": true}}
-- warns: state.f: JSON cannot hold a function
-- warns: state.nan: JSON cannot hold NaN
-- warns: state.list[2]: JSON cannot hold a function
-- warns: state.ring.self: JSON cannot hold a cycle
-- warns: state.ring: JSON cannot hold a key
