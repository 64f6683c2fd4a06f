-- luacheck: read globals me send
on("start", function() send("any", me.options) end)
