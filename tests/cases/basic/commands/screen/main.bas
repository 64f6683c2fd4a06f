Show(GetVirtualWidth(), GetVirtualHeight())           ' expect 0: 320 200
SetVirtualResolution(400, 100)
Show(GetDeviceWidth(), GetDeviceHeight())             ' expect 0: 400 100
Show(GetWindowWidth(), GetWindowHeight())             ' expect 0: 400 100
Show(GetScreenBoundsLeft(), GetScreenBoundsTop())     ' expect 0: 0 0
Show(GetScreenBoundsRight(), GetScreenBoundsBottom()) ' expect 0: 400 100
SetClearColor(0, 16, 255)
SetWindowTitle("Title")
SetViewOffset(10, 20)
SetViewZoom(2)
Show(GetViewOffsetX() + GetViewOffsetY(), GetViewZoom())  ' expect 0: 30 2
Show(ScreenToWorldX(100), ScreenToWorldY(100))        ' expect 0: 60 70
SetViewZoomMode(1)
Show(WorldToScreenX(210), WorldToScreenY(70))         ' expect 0: 200 50

red = MakeColor(255, 0, 0)
DrawBox(0, 0, 9, 9, red, red, red, red, 0)
DrawEllipse(0, 0, 9, 9, red, red, 0)
DrawLine(0, 0, 1, 1, red, red)
Sync()
DrawLine(0, 0, 0, 10, 0, 0, 255)
DrawBox(10, 10, 30, 20, red, red, red, red, 1)
DrawEllipse(5, 6, 7, 8, red, red, 1)
Sync()
' state: {"display": {"window": {"width": 400, "height": 100, "background": "#0010ff", "title": "Title"}, "camera": {"x": 110, "y": 45, "zoom": 2}, "sprites": {"main.bas:shape:000001": {"shape": "rect", "x": 0, "y": 5, "w": 10, "h": 1, "rotation": 90, "tint": "#0000ff", "layer": 11, "fixed": true}, "main.bas:shape:000002": {"shape": "rect", "x": 20, "y": 15, "w": 20, "h": 10, "tint": "#ff0000", "layer": 11, "fixed": true}, "main.bas:shape:000003": {"shape": "circle", "x": 5, "y": 6, "w": 14, "h": 16, "tint": "#ff0000", "layer": 11, "fixed": true}}}}

FUNCTION Show(a#, b#)
  Console(Str(a#) + " " + Str(b#))
ENDFUNCTION
