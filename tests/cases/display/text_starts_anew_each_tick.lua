-- run: --ticks 5
local function show() print(json.encode(state.display.text)) end
draw_text("a")
draw_text(2)
sleep_ticks(2)
show() -- expect 2: ["a","2"]
draw_text("b")
show() -- expect 2: ["b"]
sleep_ticks(1)
draw_text("timer")
local frames = on("frame", function() if room.tick == 3 then draw_text("frame") end end)
sleep_ticks(1)
show() -- expect 4: ["timer","frame"]
sleep_ticks(1)
show() -- expect 5: []
frames:off()
