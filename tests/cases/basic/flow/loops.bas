FOR i = 1 TO 3 : s$ = s$ + Str(i) : NEXT
Console(s$ + " " + Str(i))                  ' expect 0: 123 4
FOR i = 10 TO 1 STEP -4 : t$ = t$ + Str(i MOD 4) : NEXT
Console(t$ + " " + Str(i))                  ' expect 0: 222 -2
FOR i = 5 TO 1 : Console("never") : NEXT
Console(i)                                  ' expect 0: 5
FOR x# = 1 TO 0 STEP -0.25 : INC sum#, x# : NEXT x#
Console(sum#)                               ' expect 0: 2.5
by = -2
FOR i = 3 TO -3 STEP by : u$ = u$ + Str(i / 2) : NEXT
Console(u$)                                 ' expect 0: 100-1
FOR i = 1 TO 9
  IF i = 2 THEN CONTINUE
  IF i = 5 THEN EXIT
  FOR j = 1 TO 9
    IF j > 1 THEN EXIT
    INC turns
  NEXT j
NEXT i
Console(Str(i) + Str(j) + Str(turns))       ' expect 0: 523

' The counter and the limit are read anew on every turn.
FOR i = 1 TO 6 : v$ = v$ + Str(i) : INC i : NEXT
last = 5
FOR i = 1 TO last : v$ = v$ + "." : DEC last : NEXT
Console(v$)                                 ' expect 0: 135...
shots AS INTEGER[] = [1, 0, 0, 2]
FOR i = 0 TO shots.length
  IF shots[i] = 0 THEN shots.remove(i) : DEC i
NEXT
Console(shots.toJSON())                     ' expect 0: [1,2]
FOR i = 0 TO shots.length : INC seen : shots.length = 0 : NEXT
FOR i = 0 TO shots.length : INC seen : DIM shots[1] : NEXT
FOR i = 0 TO shots[0] : INC seen : shots[0] = 0 : NEXT
Console(seen)                               ' expect 0: 4
TRY
  FOR i = 0 TO 9 : shots[i] = 0 : NEXT
CATCH
  Console(i)                                ' expect 0: 2
ENDTRY

WHILE n < 9
  INC n
  IF n MOD 2 = 0 THEN CONTINUE
  IF n = 5 THEN EXIT
  w$ = w$ + Str(n)
ENDWHILE
REPEAT
  INC n
  IF n = 7 THEN CONTINUE
  w$ = w$ + Str(n)
UNTIL n >= 7
DO
  DO
    INC n
    IF n = 8 THEN CONTINUE
    EXIT
  LOOP
  w$ = w$ + Str(n)
  IF n = 10 THEN EXIT
LOOP
Console(w$)                                 ' expect 0: 136910
