' run: --options '{"mode": {"laps": 3}}'
TYPE Point
  x#, y#
ENDTYPE
at AS Point
trail AS Point[0]
at.x# = 1.5
SetState("hero.at", at)
SetState("hero.name", "ann")
SetState("trail", trail)
SetState("trail.1", GetState("hero.at"))
SetState("trail.1.y", 2)
SetState("won", TRUE)
SetState("count", GetState("count") + GetOption("mode.laps"))
Console(JsonText(Max(0, GetState("count"))) + " " + JsonText(Abs(GetState("hero.at.x"))))  ' expect 0: 3 1.5
Console(Clamp(GetState("none"), 1, 2) / 2 + Min(GetState("count"), 5.0) / 2)  ' expect 0: 1.5
SetState("gone.soon", 1)
SetState("gone.soon", NULL)
SetState("never.made", NULL)
trail = GetState("trail")
Console(Str(trail[1].y#) + Str(GetState("trail.length")))  ' expect 0: 21
SetState("trail.0", NULL)
SetState("zero", 0)
Console(Str(GetState("none") = NULL) + Str(GetState("zero") = NULL) + Str(GetState("none") = 0))  ' expect 0: 101
Console("[" + GetState("no.such.path") + "]")  ' expect 0: []
IF GetState("won") AND NOT GetState("none") THEN Console("truth")  ' expect 0: truth
text$ = "{""a"": [10, {""b"": ""c""}], ""n"": null}"
Console(Str(JsonGet(text$, "a.0") + 1) + JsonGet(JsonGet(text$, "a"), "1.b") + Str(JsonGet(text$, "n")))  ' expect 0: 11cNULL
Console(JsonText("say ""hi""") + JsonText(at))  ' expect 0: "say \"hi\""{"x":1.5,"y":0.0}
Emit("ping", "[1]")
Emit("bare")
' expect 0: ping [1]
' expect 0: bare null
SetState("trail.5", 1)                      ' fault 0: cannot set "trail.5"
' state: {"hero": {"at": {"x": 1.5, "y": 0}, "name": "ann"}, "trail": [{"x": 1.5, "y": 2}], "won": true, "count": 3, "gone": {}, "zero": 0}

FUNCTION onMessage(name$, json$)
  Console(name$ + " " + json$)
ENDFUNCTION
