-- run: --inputs {dir}/inputs.jsonl
on("reload", function() print("never") end)
sleep(1)
print("the old version")
-- fault 3: main.lua:6: too soon
-- expect 10: the old version
-- state: {"written": true}
-- end 10: idle
