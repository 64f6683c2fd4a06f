-- JSON can hold a NUL in a key, and so must the recording.
state["a\0b"] = 1
room.finish { ["a\0b"] = 1, ["a\0c"] = "\0" }
-- state: {"a\u0000b": 1}
-- end 0: finished
