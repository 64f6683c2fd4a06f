-- run: --inputs {dir}/inputs.jsonl
on("join", function(player)
  local private = player.private
  private.old = 1
  player.private = { hand = array {} }
  print(player.private == private, json.encode(private)) -- expect 1: true	{"hand":[]}
  player.hp = 3
  print(room.player("a").hp, (pcall(function() player.id = "b" end))) -- expect 1: 3	false
  state.winner = player
end)
-- state: {}
-- warns: state.winner: JSON cannot hold a player
