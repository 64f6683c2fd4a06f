' Recursion through TRY goes far deeper than Lua's protected calls do.
GLOBAL cleaned
Console(Depth(2500))       ' expect 1: 2500
Console(cleaned)           ' expect 1: 2501
TRY
  GOSUB Dig
CATCH e$
  Console(e$ + Str(level)) ' expect 2: bottom0
ENDTRY

STARTTASK sleeper, Descend
Sync()
CANCELTASK sleeper
Sync()
Console(cleaned)           ' expect 4: 301
EndBelow(300)

FUNCTION Depth(n)
  TRY
    IF n > 0 THEN EXITFUNCTION Depth(n - 1) + 1
    Sync()
  FINALLY
    INC cleaned
  ENDTRY
ENDFUNCTION 0

FUNCTION EndBelow(n)
  TRY
    IF n = 0 THEN END
    EndBelow(n - 1)
  FINALLY
    Console("never")
  ENDTRY
ENDFUNCTION

Dig:
  INC level
  TRY
    IF level < 1000 THEN GOSUB Dig
    Sync()
    THROW "bottom"
  CATCH e$
    DEC level
    RETHROW
  ENDTRY
RETURN

Descend:
  cleaned = 0
  Depth(300)
  Console("never")
RETURN
