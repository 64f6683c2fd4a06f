' run: --inputs {dir}/inputs.jsonl
SetState("round", 7)

FUNCTION onJoin(player$)
  Console(PlayerName(player$) + " " + Str(PlayerSeat(player$)) + "/" + Str(PlayerCount()) + " " + Str(PlayerIsBot(player$)))
  IF PlayerIsBot(player$) THEN EXITFUNCTION
  LockRoom()
  bot$ = AddBot("echo", "{""level"": 2}")
  SetPrivate(bot$, "hand.top", "ace")
  Send(bot$, "only", "1")
  Broadcast("all")
  Send("nobody", "lost")
ENDFUNCTION

FUNCTION onInput(player$, name$, json$)
  Console(player$ + " " + name$ + " " + json$ + " " + GetPrivate(PlayerId(2), "hand.top"))
  IF name$ = "quit" THEN Kick(player$, "asked to")
ENDFUNCTION

FUNCTION onDisconnect(player$)
  Console("connected " + Str(PlayerConnected(player$)))
ENDFUNCTION

FUNCTION onReconnect(player$)
  Console("connected " + Str(PlayerConnected(player$)))
ENDFUNCTION

FUNCTION onLeave(player$)
  Console(PlayerName(player$) + " left [" + PlayerId(1) + "] " + Str(PlayerSeat(player$)) + Str(PlayerConnected(player$)))
  Finish("{""winner"": ""bot1""}")
ENDFUNCTION
' expect 1: Ann 1/1 0
' expect 1: echo 2/2 1
' expect 1: bot1 2 2 7 7 ace
' expect 1: a bot cannot use SetState: it has only GetView and SendInput
' expect 2: bot1 heard_only 1 ace
' expect 2: bot1 heard_all null ace
' expect 3: connected 0
' expect 4: connected 1
' expect 5: ann quit null ace
' expect 5: Ann left [] 10
' end 5: finished
