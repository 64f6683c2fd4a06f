GLOBAL log$
FOR i = 1 TO 5
  TRY
    TRY
      Sync()
      IF i = 1 THEN CONTINUE
      IF i = 2 THEN THROW "two"
      IF i = 4 THEN EXIT
    FINALLY
      Sync()
      log$ = log$ + "f"
    ENDTRY
    log$ = log$ + "b"
  CATCH e$
    Sync()
    log$ = log$ + e$
    CONTINUE
  FINALLY
    log$ = log$ + Str(i) + " "
  ENDTRY
  log$ = log$ + "n"
NEXT
Flush()                                     ' expect 9: f1 ftwo2 fb3 nf4 .
TRY
  GOTO past
FINALLY
  log$ = "goto"
ENDTRY
Console("never")
past:
Flush()                                     ' expect 9: goto.
Console(Str(Kept()) + Str(Overruled()))     ' expect 10: 12
STARTTASK h, Returner
AWAITTASK h
Console(TaskResult(h) + log$)               ' expect 11: value cleaned
TRY
  TRY
    THROW 42
  CATCH outer$
    TRY
      THROW "stack overflow (of my own)"
    CATCH inner$
      Console(inner$)                       ' expect 11: stack overflow (of my own)
    ENDTRY
    outer$ = "changed"
    RETHROW
  ENDTRY
CATCH e$
  Console(e$)                               ' expect 11: 42
ENDTRY
TRY
  REPEAT
    inside:
    INC n
    IF n = 1 THEN GOTO inside
    EXIT
  UNTIL FALSE
  Console(n)                                ' expect 11: 2
  END
CATCH
  Console("never")
FINALLY
  Console("never")
ENDTRY
' end 11: finished

Returner:
  TRY
    RETURN "value"
  FINALLY
    Sync()
    log$ = " cleaned"
  ENDTRY
RETURN "never"

FUNCTION Flush()
  Console(log$ + ".")
  log$ = ""
ENDFUNCTION

FUNCTION Kept()
  n = 1
  WHILE TRUE
    TRY
      EXITFUNCTION n
    FINALLY
      Sync()
      n = 9
    ENDTRY
  ENDWHILE
ENDFUNCTION 0

FUNCTION Overruled()
  TRY
    THROW "lost"
  FINALLY
    EXITFUNCTION 2
  ENDTRY
ENDFUNCTION 0
