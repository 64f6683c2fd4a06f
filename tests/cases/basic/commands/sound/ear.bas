FUNCTION onMessage(name$, json$)
  Console(name$ + " " + JsonGet(json$, "file"))
ENDFUNCTION
