TRY
  GOSUB Down
CATCH e$
  Console(e$)  ' expect 0: stack overflow: calls are nested too deeply
ENDTRY
Guarded()      ' fault 0: stack overflow: calls are nested too deeply

Down:
  GOSUB Down
RETURN

FUNCTION Guarded()
  TRY
    Guarded()
  FINALLY
  ENDTRY
ENDFUNCTION
