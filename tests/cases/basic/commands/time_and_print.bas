' run: --tick 10hz
SetSyncRate(30, 0)                          ' warns: SetSyncRate(30) has no effect
Print("gone after the next frame")
Wait(1.5)
Console(GetState("display.text.0"))         ' expect 15: gone after the next frame
Sync()
Console(GetState("display.text"))           ' expect 16: []
Console(Str(Timer()) + " " + Str(GetMilliseconds()) + " " + Str(GetSeconds()) + Str(GetUnixTime()))  ' expect 16: 1.6 1600 11
ResetTimer()
Sleep(200)
Console(Str(Timer(), 1) + " " + Str(GetFrameTime()) + " " + Str(ScreenFPS()) + " " + Str(GetTick()))  ' expect 18: 0.2 0.1 10 18
PrintC("a") : PrintC(1.5) : Print(1 < 2)
Print()
Print(2)
Sync()
' state: {"display": {"text": ["a1.51", "", "2"]}}
