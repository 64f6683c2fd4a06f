-- run: --inputs {dir}/inputs.jsonl --ticks 5
on("tick", function()
  local player = room.player("a")
  print(player:key_down("KeyA"), player:key_pressed("KeyA"), player:pointer())
end)
-- expect 1: true	true	0	0	false
-- expect 2: true	false	3	4.5	true
-- expect 3: false	false	3	4.5	false
-- expect 4: false	true	3	4.5	false
-- expect 5: false	false	3	4.5	false
-- warns: inputs.jsonl:9: refused: input "key"
