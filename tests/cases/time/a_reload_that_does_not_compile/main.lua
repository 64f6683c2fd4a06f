-- run: --inputs {dir}/inputs.jsonl
sleep(1)
print("the old version") -- expect 10: the old version
-- warns: inputs.jsonl:1: refused: main.lua:2:
