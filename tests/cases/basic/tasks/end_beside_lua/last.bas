Wait(1)
END
