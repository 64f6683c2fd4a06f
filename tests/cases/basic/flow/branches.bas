FOR n = 1 TO 4
  IF n = 1
    out$ = out$ + "a"
  ELSEIF n = 2 THEN
    out$ = out$ + "b"
  ELSE
    IF n = 3 THEN out$ = out$ + "c" : out$ = out$ + "d" ELSE out$ = out$ + "e" : out$ = out$ + "f"
  ENDIF
NEXT n
Console(out$)                               ' expect 0: abcdef
IF 0 THEN Console("never") : Console("never")
IF 0 THEN Console("never") ELSE IF 1 THEN Console("else if")  ' expect 0: else if
IF 1 : Console("one line") : ENDIF          ' expect 0: one line
out$ = ""
FOR n = 1 TO 9
  SELECT n
    CASE 1, 3
      out$ = out$ + "odd "
    ENDCASE
    CASE DEFAULT
      out$ = out$ + "other "
    ENDCASE
    CASE 1.5 : out$ = "never" : ENDCASE
    CASE 4
      CONTINUE
    CASE 5
      EXIT
  ENDSELECT
  out$ = out$ + Str(n) + ";"
NEXT
Console(out$)                               ' expect 0: odd 1;other 2;odd 3;
SELECT Once$()                              ' expect 0: once
  CASE "a" : Console("never")
  CASE "b" : Console("text")                ' expect 0: text
ENDSELECT

FUNCTION Once$()
  Console("once")
ENDFUNCTION "b"
