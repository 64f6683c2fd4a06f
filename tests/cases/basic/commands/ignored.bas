SetWindowSize(1024, 768, 0) : SetWindowPosition(0, 0) : SetWindowAllowResize(1) : MaximizeWindow()
SetDisplayAspect(4.0 / 3) : SetOrientationAllowed(1, 1, 1, 1) : SetResolutionMode(1)
SetImmersiveMode(1) : SetScissor(0, 0, 0, 0) : SetBorderColor(0, 0, 0) : SetVSync(1)
SetAntialiasMode(1) : EnableClearColor(1) : ClearScreen() : Render() : SetSortTextures(1)
SetGenerateMipmaps(0) : SetDefaultMinFilter(0) : SetDefaultMagFilter(0) : SetDefaultWrapU(0)
SetDefaultWrapV(0) : SetImageMinFilter(1, 0) : SetImageMagFilter(1, 0) : SetSpriteSnap(1, 1)
SetSpriteTransparency(1, 1) : UseNewDefaultFonts(1) : SetPrintSize(20)
SetPrintColor(0, 0, 0) : SetPrintSpacing(1) : SetRawMouseVisible(0) : SetSoundSystemVolume(50)
SetJoystickScreenPosition(0, 0, 64) : SetMusicSystemVolume(50) : SetMusicSystemVolumeOGG(50)
EnableClearDepth(1) : SetSortDepth(1) : SetSortCreated(1)
SetSortTransparentDepth(1) : SetImageWrapU(1, 1) : SetImageWrapV(1, 1)
SetTextTransparency(1, 1) : SetTextSpacing(1, 1) : SetTextLineSpacing(1, 1)
SetTextFontImage(1, 1) : SetTextDefaultFontImage(1) : SetTextDefaultMinFilter(1)
SetTextDefaultMagFilter(1) : SetMusicFileVolume(1, 1) : StopSound(1)
StopMusic() : PauseMusic() : ResumeMusic()
StopMusicOGG(1) : PauseMusicOGG(1) : ResumeMusicOGG(1)
SetMusicVolumeOGG(1, Loud())  ' expect 0: arguments are still worked out
' state: {}

FUNCTION Loud()
  Console("arguments are still worked out")
ENDFUNCTION 100
