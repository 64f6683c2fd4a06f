"""Every valid JSON value works as an input's data, from a file or over --stdio, or is refused by name."""

import json

import pytest

from program import tickwork

ECHO = """
state.got = array {}
on_input("e", function(player, data)
  table.insert(state.got, array { data })
  if type(data) == "string" then state.last = { [data] = 1 }; player:send("echo", state.last) end
end)
on("stop", function() room.finish(state.last) end)
"""
JOIN = '{"tick": 1, "type": "join", "player": "p"}\n'
DEEP = "[" * 60 + "]" * 60

# As written, and as the script gets it.
VALUES = [
    ("-0", 0), ("-0.0", -0.0), ("1e0", 1.0), ("5e-324", 5e-324), ("1e-999", 0.0), ("true", True), ("{}", {}),
    ("9223372036854775807", 2 ** 63 - 1), ("-9223372036854775808", -2 ** 63), ("9223372036854775808", 2.0 ** 63),
    ("-9223372036854775809", -2.0 ** 63), ("[1, 100000000000000000000, 2.0]", [1, 1e20, 2.0]),
    ("123456789012345678901234567890e-20", 1234567890.1234567), (DEEP, json.loads(DEEP)),
    ('{"a": 1, "a": 2}', {"a": 2}), ('{"": 1}', {"": 1}), (r'{"\udc00": "\ud800"}', {"\ufffd": "\ufffd"}),
    (r'"\ud83d\ude00\ud83d\u0041\\ud800 99999999999999999999"', "😀\ufffdA\\ud800 99999999999999999999"),
    (r'"\u2028\u001b\uffff"', "\u2028\x1b\uffff"), (r'"a\u0000b"', "a\0b"),
]


def line(value):
    return f'{{"tick": 1, "type": "input", "player": "p", "name": "e", "data": {value}}}\n'


def test_values_arrive_and_replay_to_the_bit(make_game):
    lines = JOIN + "".join(line(written) for written, _ in VALUES)
    game = make_game(ECHO, {"inputs.jsonl": lines})
    recording = game / "recording.jsonl"
    for flags in (["--inputs", game / "inputs.jsonl"], ["--stdio"]):
        outcome = tickwork("run", game, "--json", "--record", recording, *flags, stdin=lines + '{"type": "step"}')
        assert repr(outcome.end["state"]["got"]) == repr([[value] for _, value in VALUES])
        assert outcome.end["result"] == {"a\0b": 1}
        replayed = tickwork("replay", recording, "--json")
        assert (replayed.status, repr(replayed.lines)) == (0, repr([outcome.end])), replayed.err
        assert tickwork("diff", recording, "--scripts", game).status == 0
    assert outcome.lines[0]["messages"][-1]["data"] == {"a\0b": 1}


@pytest.mark.parametrize("value, reason", [
    ("1e999", "too large for a 64-bit float"), ("-" + "9" * 400, "too large for a 64-bit float"),
    (r'{"a\u0000": 1}', "a key holds a NUL"), ("[" * 3000 + "]" * 3000, "nested too deep"),
], ids=["exponent", "digits", "key", "depth"])
def test_the_rest_is_refused_by_name(make_game, value, reason):
    game = make_game(f"print(pcall(json.decode, [==[ {value} ]==]))", {"inputs.jsonl": JOIN + line(value)})
    outcome = tickwork("run", game, "--inputs", game / "inputs.jsonl")
    assert outcome.status == 2 and "inputs.jsonl:2: " in outcome.err and reason in outcome.err
    outcome = tickwork("run", game, "--stdio", "--json", stdin=JOIN + line(value) + '{"type": "step"}')
    decoded, refusal, stepped, _ = outcome.lines
    assert reason in decoded["text"] and reason in refusal["message"]
    assert (refusal["line"], list(stepped["views"])) == (2, ["p"])


def test_a_test_sees_a_key_with_a_nul(make_game):
    game = make_game(ECHO, {"main_test.lua": r"""
        test("t", function(t)
          local room = t.room()
          local player = room:join("p")
          player:send("e", "a\0b")
          room:step()
          t.equal(room.state.last, { ["a\0b"] = 1 })
          t.equal({ player.view.state.got[1][1], player.messages[1].name }, { "a\0b", "echo" })
        end)"""})
    outcome = tickwork("test", cwd=game)
    assert outcome.status == 0, outcome.out
