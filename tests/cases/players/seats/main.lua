-- run: --inputs {dir}/inputs.jsonl
local function ids()
  local list = room.players()
  for i, player in ipairs(list) do list[i] = player.id end
  return table.concat(list, ",")
end
on("join", function(p) print("join", p.id, p.seat, p.name, p.data.hat, p.claims.role, p.is_bot, ids()); sleep(9) end)
for _, event in ipairs { "leave", "disconnect", "reconnect" } do
  on(event, function(p) print(event, p.id, p.connected, room.player(p.id) == p) end)
end
on_input("cheat", function(player) player:kick("no"); player:kick(); room.lock(true); print(ids()) end)
on_input("late", function() print("never") end)
-- expect 1: join	a	1	Ann	1	admin	false	a
-- expect 1: join	b	2	b	nil	nil	false	a,b
-- warns: inputs.jsonl:3: refused: the room is full
-- expect 2: leave	a	false	false
-- warns: inputs.jsonl:5: refused: that player has no seat
-- expect 3: join	d	1	d	nil	nil	false	b,d
-- expect 4: disconnect	b	false	true
-- expect 5: reconnect	b	true	true
-- expect 6: d
-- expect 6: leave	b	false	false
-- warns: inputs.jsonl:12: refused: the room is locked
