GLOBAL secret = 5
first = CreateWorker("double.bas")
second = CreateWorker("double.bas")
lua = CreateWorker("count.lua")
PostMessage(second, "4")
PostMessage(lua, "[1, 2, 3]")
' expect 0: message {"twice":8}
' expect 0: message {"count":3}
Sync()
DeleteWorker(second)
PostMessage(second, "1")
PostMessage(first, "10")
' expect 1: message {"twice":20}
Sync()
TRY
  CreateWorker("missing.bas")
CATCH e$
  Console(e$)  ' expect 2: cannot start the worker missing.bas: the game has no such file
ENDTRY
END
' end 2: finished

FUNCTION onMessage(name$, json$)
  Console(name$ + " " + json$)
ENDFUNCTION
