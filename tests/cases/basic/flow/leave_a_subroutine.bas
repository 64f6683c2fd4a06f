menu:
INC visits
Console("menu " + Str(visits))
IF visits < 3
  TRY
    GOSUB Play
  FINALLY
    INC unwound
  ENDTRY
  Console("never")
ENDIF
Console("off the end")
' expect 0: menu 1
' expect 0: menu 2
' expect 0: menu 3
' expect 0: off the end

Play:
  GOTO menu
RETURN
