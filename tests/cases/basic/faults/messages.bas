DIM a[1]
FOR n = 1 TO 12
  TRY
    SELECT n
      CASE 1 : x = 1 MOD zero
      CASE 2 : x = 1e30
      CASE 3 : x = Floor(0.0 / 0)
      CASE 4 : a.length = -2
      CASE 5 : a.insert(1, 3)
      CASE 6 : a.remove(-1)
      CASE 7 : FOR i = 1 TO 2 STEP zero : NEXT
      CASE 8 : Wait(0.0 / 0)
      CASE 9 : Emit("tick")
      CASE 10 : Emit("e", "{")
      CASE 11 : SetSpriteX(5, 0)
      CASE 12 : LoadImage("none.png")
    ENDSELECT
  CATCH e$
    Console(e$)
  ENDTRY
NEXT
' expect 0: division by zero
' expect 0: 1e+30 does not fit in an integer
' expect 0: nan does not fit in an integer
' expect 0: an array's highest index cannot be -2
' expect 0: index 3 is out of range: the array has 0 to 1
' expect 0: index -1 is out of range: the array has 0 to 1
' expect 0: STEP cannot be 0
' expect 0: a wait cannot be NaN
' expect 0: cannot emit 'tick': it is a built-in event
' expect 0: the text ends too early near byte 1
' expect 0: there is no sprite 5
' expect 0: cannot load the image assets/none.png: it is missing, or is not an image
TRY
  SetTimeScale(0)  ' fault 1: messages.bas:35: the time scale must be above 0
FINALLY
  Sync()
ENDTRY
