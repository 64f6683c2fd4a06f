#option_explicit
#CONSTANT WIDTH 4 + 1
#constant TITLE = "game"
#CONSTANT NEXT_NUMBER Count()
CONST AREA = WIDTH * WIDTH, HALF = 0.5, ONE# = 1
i AS INTEGER, f AS FLOAT, s AS STRING, h AS TASKHANDLE
Console(Str(i) + Str(f) + "[" + s + "]" + Str(h))            ' expect 0: 00[]NULL
Console(Str(AREA) + " " + Str(HALF + ONE# / 4) + " " + TITLE)  ' expect 0: 25 0.75 game
Console(Str(NEXT_NUMBER) + Str(NEXT_NUMBER))                 ' expect 0: 12
LOCAL private = 7
GLOBAL shadowed AS FLOAT = 1.5, counted
Shadow()                                                     ' expect 0: 0 own 3 9
Console(Str(shadowed) + " " + Str(private))                  ' expect 0: 1.5 7
END

' A constant GLOBAL has its value although the program never comes here.
GLOBAL late = 9
GLOBAL table AS INTEGER[3]

FUNCTION Count()
  INC counted
ENDFUNCTION counted

FUNCTION Shadow()
  CONST WORD = "own"
  private AS INTEGER
  LOCAL shadowed AS STRING = WORD
  Console(Str(private) + " " + shadowed + " " + Str(table.length) + " " + Str(late))
ENDFUNCTION
