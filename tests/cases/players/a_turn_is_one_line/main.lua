-- run: --inputs {dir}/inputs.jsonl
local _, player = wait_for("join")
local played, card = player:wait_input("play", 1)
print(played, json.encode(card)) -- expect 4: true	[1,null,{}]
print(player:wait_input("play", 1)) -- expect 14: false
