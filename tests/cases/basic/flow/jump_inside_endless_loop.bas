' refused: DO/LOOP requires SYNC() so the loop can yield a frame
DO
  IF n > 5 THEN GOTO skip
  INC n
skip:
LOOP
