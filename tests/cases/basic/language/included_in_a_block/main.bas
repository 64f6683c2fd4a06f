' A file's functions belong to the whole program, wherever its directive stands.
IF 0
  #INCLUDE "twice.bas"
  #INSERT "half.bas"
ENDIF
Console(Twice(Half(8)))                     ' expect 0: 8
