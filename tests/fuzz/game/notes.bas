FUNCTION onMessage(name$, json$)
  SetState("heard", JsonGet(json$, "text"))
ENDFUNCTION
