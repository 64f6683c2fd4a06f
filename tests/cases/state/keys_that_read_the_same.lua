state.twice = { [7] = "integer", ["7"] = "string" }
state.broken = { ["\xfe"] = "first", ["\xff"] = "second", text = "a\xf0\x9f" }
-- state: {"twice": {"7": "string"}, "broken": {"\ufffd": "first", "text": "a\ufffd\ufffd"}}
-- warns: state.twice.7
