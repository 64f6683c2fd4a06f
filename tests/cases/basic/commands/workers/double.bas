GLOBAL secret

FUNCTION onMessage(name$, json$)
  PostMessage("{""twice"": " + Str(2 * JsonGet(json$, "") + secret) + "}")
ENDFUNCTION
