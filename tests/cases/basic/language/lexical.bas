REM one kind of comment
// another
` and DarkBASIC's
REMSTART
Console("never")
REMEND
/* Console("never")
*/ CONSOLE("case") : console( /* inline */ "colon")
' expect 0: case
' expect 0: colon
Console("it's // not a comment, and ""this"" is quoted \n")  ' expect 0: it's // not a comment, and "this" is quoted \n
Console(0xFF + %101 + 007)                  ' expect 0: 267
Console(Str(.5 + 1e2 + 25E-2))              ' expect 0: 100.75
  remaining = 2 : Score = 3
Console(REMAINING * sCORE)                  ' expect 0: 6
a = 1 : a# = 2.5 : a$ = "three"
Console(Str(a) + Str(a#) + a$)              ' expect 0: 12.5three

' A variable, a label, a function, a type and a command may share a name.
TYPE Len
  type AS INTEGER
  end AS INTEGER
ENDTYPE
len AS Len
len.type = Len("abc")
len.end = Timer()
timer = 4
GOSUB timer                                 ' expect 0: 3 7 4
IF timer = 4
  Console("END IF")                         ' expect 0: END IF
END IF
FUNCTION Timer()
END FUNCTION 7
timer:
  Console(Str(len.type) + " " + Str(len.end) + " " + Str(timer))
RETURN
