' A step has the counter's type, so that no loop stands still.
FOR i = 1 TO 6 STEP 1.5 : t$ = t$ + Str(i) : NEXT
FOR i = 6 TO 1 STEP -2.6 : t$ = t$ + Str(i) : Sync() : NEXT
Console(t$ + " " + Str(i))  ' expect 2: 13563 0

TRY
  FOR i = 1 TO 3 STEP 0.5 : Sync() : NEXT
CATCH e$
  Console(e$)               ' expect 2: STEP cannot be 0
ENDTRY
TRY
  FOR i = 3 TO 1 STEP -0.25 : NEXT
CATCH e$
  Console(e$)               ' expect 2: STEP cannot be 0
ENDTRY
FOR x# = 1 TO 3 STEP 0.0    ' fault 2: STEP cannot be 0
NEXT
