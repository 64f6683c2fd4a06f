' run: --inputs {dir}/inputs.jsonl --ticks 4
FUNCTION update()
  IF PointerPressed() THEN Console("hook")  ' expect 1: hook
ENDFUNCTION

DO
  IF PointerPressed() THEN Console("loop")  ' expect 2: loop
  Sync()
LOOP
