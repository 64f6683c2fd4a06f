FUNCTION update()
  Console("update")
  IF GetTick() = 1 THEN END
ENDFUNCTION
' expect 0: update
' expect 1: update
' expect 3: lua goes on
' end 60: finished
