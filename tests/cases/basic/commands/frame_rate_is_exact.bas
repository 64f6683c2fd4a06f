' run: --tick 49hz
IF ScreenFPS() = 49 THEN Console("exact")  ' expect 0: exact
