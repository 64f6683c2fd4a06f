AddBot("ear")
LoadSound(1, "a.wav") : LoadSoundOGG(2, "b.ogg") : LoadMusic(1, "c.mp3") : LoadMusicOGG(2, "d.ogg")
DeleteSound(2)
Console(Str(GetSoundExists(1)) + Str(GetSoundExists(2)))  ' expect 0: 10
PlaySound(1)                                ' expect 0: play_sound a.wav
PlaySound(LoadSound("muted.wav"), 0)
PlayMusic(1)                                ' expect 0: play_sound c.mp3
PlayMusicOGG(LoadMusic("sub\e.ogg"), 1)     ' expect 0: play_sound sub/e.ogg
PlaySound(2)                                ' fault 0: there is no sound 2
