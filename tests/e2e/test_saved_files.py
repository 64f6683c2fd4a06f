"""Files as people save them give the clean file's result, or a message with the line."""

import json

import pytest

from program import tickwork, write_files

CLEAN = {
    "game.json": '{\n"tick": "10hz",\n"scripts": ["main.lua", "zwei é.bas"]\n}\n',
    "main.lua": "on('join', function(player)\n  require 'é'\n  state.name = player.name\nend)\n",
    "é.lua": "print([[é\n]], room.time)\n",
    "zwei é.bas": 'REM ü\nIF 1\n  Console("ü" + Str(Len("ü")))\nENDIF\n',
    "new.lua": "print('réloaded')\n",
    "inputs.jsonl": '{"tick": 1, "type": "join", "player": "p", "name": "Zoë"}\n'
                    '{"tick": 2, "type": "reload", "script": "main.lua", "file": "new.lua"}\n',
    "main_test.lua": "test('é', function(t)\n  local room = t.room()\n  room:join('Zoë')\n  room:step()\n"
                     "  t.equal(room.state.name, 'Zoë')\nend)\n",
}
WAYS = {
    "clean": lambda text: text.encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: f"\n \t\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "60Hz": lambda text: text.replace("10hz", "10Hz").encode(),
    "60 hz": lambda text: text.replace("10hz", " 10.0 hz").encode(),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_command_reads_them(tmp_path, way):
    game = write_files(tmp_path / "my gäme", {name: WAYS[way](text) for name, text in CLEAN.items()})
    recording = tmp_path / "my récording.jsonl"
    outcome = tickwork("run", game, "--inputs", game / "inputs.jsonl", "--json", "--record", recording)
    assert outcome.logs == [(0, "ü1"), (1, "é\n\t0.1"), (2, "réloaded")], outcome.err
    assert outcome.end["state"] == {"name": "Zoë"}
    assert tickwork("replay", recording, "--json").lines == outcome.lines
    assert tickwork("check", game).status == 0
    assert "1 passed, 0 failed" in tickwork("test", cwd=game).out


@pytest.mark.parametrize("text, message", [
    ('{\n"name": "a\\u0000"}', ":2:17: a string holds a NUL"), ('{\n"a\\u0000": 1}', "a key holds a NUL"),
    ('{\n// fast\n"tick": "60hz"}', ":2:1: JSON has no comments"), ("{\n'tick': 1}", ":2:1: text goes in straight"),
    ("{\n“tick”: 1}", ":2:1: text goes in straight"), ('{"tick": "60hz",\n}', ":2:1: a comma cannot follow"),
    ('{\n"scripts": ["src\\main.lua"]}', "backslash"), ('{\n\u00a0"tick": 1}', ":2:1: a no-break space"),
    ('{"name": "a",\n"name": "b"}', ":2:6: a duplicate key"), ("{}\n{}", ":2:1: more text follows"),
    ('{\n"name": "café"}'.encode("cp1252"), "invalid UTF-8"), ('{\n"max_players": 1e999}', "too large"),
    ('{\n"precision": NaN}', "no NaN"), ('{\n"max_seconds": -Infinity}', "no Infinity"),
    ('{"name": "tick",\n\n"tick": 60}', ':3: "tick" must be'), ('{\r\n"tick": "59,94hz"}', ':2: "tick": '),
    ('{"window": {\n"width": 1},\n"limits": {\n"width": 1}}', ':4: "limits": unknown key "width"'),
    ('{"inputs": {"a": {"type": "string"},\n"b": {"maximum": 1,\n"type": "int"}}}', ':3: "inputs": b: type: '),
    ('{"name": "a",\n"window": {\n"height": "tall"}}', ':3: "window": "height" must be'),
])
def test_a_mistake_in_game_json_is_told_in_plain_words_with_its_line(make_game, text, message):
    outcome = tickwork("check", make_game("", {"game.json": text}))
    assert outcome.status == 2 and message in outcome.err
    assert "game.json:1:" not in outcome.err and "JSON_" not in outcome.err


@pytest.mark.parametrize("name, text", [("GAME.LUA", "print(1)"), ("GAME.BAS", "Console(1)")])
def test_an_ending_in_capitals(tmp_path, name, text):
    assert tickwork("run", write_files(tmp_path, {name: text}) / name).out == "1\n"


def test_joined_inputs_files_and_a_mark_on_standard_input(make_game):
    lines = "".join(f"\ufeff{json.dumps({'tick': 1, 'type': 'join', 'player': id})}\r\n\ufeff\r\n" for id in "ab")
    game = make_game("on('join', function(player) print(player.id) end)", {"inputs.jsonl": lines})
    assert tickwork("run", game, "--inputs", game / "inputs.jsonl").out == "a\nb\n"
    stepped = tickwork("run", game, "--stdio", stdin=lines + '{"type": "step", "ticks": 2.0}').lines
    assert [(line["tick"], list(line["views"])) for line in stepped] == [(2, ["a", "b"])]


def test_a_recording_that_an_editor_has_saved(make_game, tmp_path):
    recording = tmp_path / "recording.jsonl"
    tickwork("run", make_game("sleep(2) print('é')"), "--record", recording)
    text = recording.read_text()
    recording.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert tickwork("replay", recording).out == "é\n"
    recording.write_bytes(text.encode("utf-16"))
    assert "recording.jsonl:1: it has been saved as UTF-16" in tickwork("replay", recording).err
