seen$ = Str(GetView("round")) + " " + Str(GetView("state.round")) + " " + GetView("private.hand.top")
Console(BotId() + " " + Str(BotSeat()) + " " + Str(BotOption("level")) + " " + seen$)
TRY
  SetState("round", 0)
CATCH e$
  Console(e$)
ENDTRY

FUNCTION onMessage(name$, json$)
  SendInput("heard_" + name$, json$)
ENDFUNCTION
