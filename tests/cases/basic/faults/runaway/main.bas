TRY
  WHILE TRUE : INC n : ENDWHILE  ' fault 0: main.bas:2: instruction limit exceeded
CATCH
  Console("never")
ENDTRY
