"""What BASIC's cases (tests/cases/basic) cannot say: encodings, size, reloads and the command line."""

import pytest

from program import ROOT, tickwork, write_files


def run(folder, files, *flags):
    write_files(folder, {"game.json": {}, **files})
    return tickwork("run", folder, "--json", *flags)


def printed(outcome):
    assert outcome.status == 0, outcome.out + outcome.err
    return [text for _, text in outcome.logs]


@pytest.mark.parametrize("encoding, line_end", [
    ("utf-8", "\r\n"), ("utf-8", "\r"), ("utf-8-sig", "\n"), ("latin-1", "\r\n"), ("utf-16", "\r\n"),
    ("utf-16-be", "\n"),
])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    sources = {"main.bas": "' déjà vu\n#INSERT \"word.bas\"\nIF 1\n\tConsole(w$ + Str(Len(w$)))\nENDIF\nTHROW 1",
               "word.bas": 'w$ = "café" // ½'}
    outcome = run(tmp_path, {name: text.replace("\n", line_end).encode(encoding)
                             for name, text in sources.items()})
    assert outcome.logs == [(0, "café4")]
    assert [fault["line"] for fault in outcome.of_type("fault")] == [6]


def test_an_empty_program_runs(tmp_path):
    assert printed(run(tmp_path, {"main.bas": ""})) == []


def test_a_fault_names_basic_files_and_lines(tmp_path):
    outcome = run(tmp_path, {"main.bas": '#INCLUDE "lib.bas"\nGOSUB Work\nWork:\n  Outer()\nRETURN',
                             "lib.bas": "FUNCTION Outer()\n\n  Console(Chr(-1))\nENDFUNCTION"})
    [fault] = outcome.of_type("fault")
    assert (fault["script"], fault["line"]) == ("main.bas", 3)
    assert fault["text"] == "lib.bas:3: -1 is not the code of a character"
    assert fault["traceback"] == "stack traceback:\n\tlib.bas:3\n\tmain.bas:4\n\tmain.bas:2"


def test_a_mistake_in_a_file_that_is_inserted_twice_is_told_once(tmp_path):
    outcome = run(tmp_path, {"main.bas": '#INSERT "part.bas"\n' * 2, "part.bas": "Consol(1)"})
    assert outcome.status == 2 and outcome.err.count("part.bas:1:1") == 1


def test_the_limits_of_lua_do_not_show(tmp_path):
    count = 600
    everything = " + ".join(f"v{n}" for n in range(count))
    parameters = ", ".join(f"p{n}" for n in range(64))
    lines = [f"GLOBAL g{n} = {n}" for n in range(count)]
    lines += [f"FUNCTION Many({parameters})"] + [f"v{n} = g{n} + p{n % 64}" for n in range(count)]
    lines += ["TRY", f"sum = {parameters.replace(',', ' +')} + {everything}",
              *(f"INC g{n}, v{n}" for n in range(count)), "FINALLY", "ENDTRY", "ENDFUNCTION sum"]
    lines += [f"FUNCTION Chain{n}()\nENDFUNCTION Chain{n + 1}() + 1" for n in range(3000)]
    lines += ["FUNCTION Chain3000()\nENDFUNCTION 0.5"]
    lines += [f"Console(Many({', '.join(['1'] * 64)}))", "Console(Chain0())"]
    lines += ["FOR round = 1 TO 2", *["n = n + round * round * round * round * round"] * 30000, "NEXT"]
    lines += ["FOR i = 1 TO 1 : INC n : NEXT"] * 9000
    lines += [f"GOSUB S{n}\nS{n}:\nINC n\nRETURN" for n in range(1000)]
    lines += ["Console(n)", "Console(Len(" + " + ".join(['"ab"'] * 900) + "))"]
    assert printed(run(tmp_path, {"main.bas": "\n".join(lines)})) == [
        str(64 + sum(range(count)) + count), "3000.5", str(30000 * 33 + 9000 + 1000), "1800"]


@pytest.mark.parametrize("source, message", [
    ("x = 1\nx = x" + " / x" * 300, "this expression is nested too deeply: the limit is 100"),
    ("FUNCTION f(" + ", ".join(f"p{n}" for n in range(64)) + ")\nENDFUNCTION 1\n"
     + ("f(" + "1, " * 63) * 5 + "1" + ")" * 5, "main.bas:3: this statement is too long"),
    ("IF 1\n" * 100 + "x = " + "Abs(1 + " * 49 + "1" + ")" * 49 + "\nENDIF" * 100,
     "main.bas:101: this statement is too long or too deeply nested"),
], ids=["divisions", "arguments", "blocks and brackets"])
def test_what_is_too_much_for_lua_is_explained(tmp_path, source, message):
    outcome = run(tmp_path, {"main.bas": source})
    assert outcome.status == 2 and message in outcome.err


@pytest.mark.parametrize("setup, warnings, faults", [
    ("", 0, 1), ("SetVirtualResolution(320, 480)", 10, 0), ("SetErrorMode(1)", 10, 0), ("SetErrorMode(0)", 0, 0),
    ("SetErrorMode(2) : SetVirtualResolution(320, 480)", 0, 1),
])
def test_what_a_missing_sprite_gives(tmp_path, setup, warnings, faults):
    outcome = run(tmp_path, {"main.bas": setup + "\nFOR i = 2 TO 99 : SetSpriteVisible(i / 2, 0) : NEXT"})
    assert (outcome.err.count("main.bas:2: there is no sprite"), len(outcome.of_type("fault"))) == (warnings, faults)
    assert outcome.err.count("no sprite 1 ") == min(warnings, 1)


FIRST_VERSION = """SetState("runs", GetState("runs") + 1)
CreateSprite(1, 0) : CreateSprite(2, 0) : CreateText(1, "old")
CreateWorker("worker.bas")
DO
  SetSpriteX(1, GetSpriteX(1) + 1)
  Sync()
LOOP"""


def reload_with(folder, source):
    files = {"main.bas": FIRST_VERSION, "next.bas": source, "other.lua": "sprite('lua')",
             "worker.bas": 'FUNCTION update()\nSetState("worker", GetTick())\nENDFUNCTION',
             "game.json": {"scripts": ["main.bas", "other.lua"]},
             "inputs.jsonl": [{"tick": 3, "type": "reload", "script": "main.bas", "file": "next.bas"}]}
    recording = folder / "recording.jsonl"
    outcome = run(folder, files, "--inputs", folder / "inputs.jsonl", "--ticks", 5, "--record", recording)
    assert tickwork("replay", recording, "--json").lines == outcome.lines
    return outcome


def test_a_reload_keeps_the_state_and_drops_sprites_tasks_and_workers(tmp_path):
    outcome = reload_with(tmp_path, 'SetState("runs", GetState("runs") + 1)\nCreateSprite(1, 0)')
    state = outcome.end["state"]
    assert (state["runs"], state["worker"]) == (2, 2)
    assert state["display"]["sprites"] == {
        "lua": {}, "main.bas:000001": {"shape": "rect", "x": 5, "y": 5, "w": 10, "h": 10}}
    assert "dropped a task that was waiting at main.bas:6" in outcome.err


def test_a_reload_that_fails_leaves_the_old_version_whole(tmp_path):
    outcome = reload_with(tmp_path, 'CreateSprite(1, 0)\nCreateSprite(3, 0)\nTHROW "broken"')
    state = outcome.end["state"]
    assert [fault["text"] for fault in outcome.of_type("fault")] == ["main.bas:3: broken"]
    assert sorted(state["display"]["sprites"]) == [
        "lua", "main.bas:000001", "main.bas:000002", "main.bas:text:000001"]
    assert (state["display"]["sprites"]["main.bas:000001"]["x"], state["worker"]) == (11, 5)


def test_a_worker_has_a_budget_of_its_own(tmp_path):
    outcome = run(tmp_path, {"game.json": {"limits": {"instructions": 500000}},
                             "main.bas": 'CreateWorker("spin.bas")\nCreateWorker("bad.bas")\nSync()\nConsole(1)',
                             "spin.bas": "WHILE 1 : ENDWHILE", "bad.bas": "x = "})
    assert outcome.logs == [(1, "1")]
    overrun, refusal = outcome.of_type("fault")
    assert overrun["text"].startswith("spin.bas:1: instruction limit")
    assert refusal["text"].startswith("bad.bas:1:5: expected a value")


def test_workers_cannot_multiply_without_end(tmp_path):
    outcome = run(tmp_path, {"main.bas": 'CreateWorker("main.bas")'})
    assert [fault["text"] for fault in outcome.of_type("fault")] == [
        "main.bas:1: a room can have at most 16 workers"]


@pytest.mark.parametrize("settings", [{"scripts": ["trap.bas"]}, {"bots": {"b": "trap.bas"}}])
def test_check_portable(tmp_path, settings):
    write_files(tmp_path, {"game.json": settings, "main.lua": "", "trap.bas": '#INSERT "wait.bas"',
                           "wait.bas": "Sync()"})
    assert tickwork("check", tmp_path).status == 0
    outcome = tickwork("check", tmp_path, "--portable")
    assert outcome.status == 2 and "wait.bas:1:1: not portable" in outcome.err


def test_the_manuals_programs_compile(tmp_path):
    blocks = (ROOT / "docs" / "basic.md").read_text().split("```basic\n")[1:]
    assert len(blocks) > 3
    for block in blocks:
        outcome = tickwork("check", write_files(tmp_path, {"main.bas": block.split("```")[0]}) / "main.bas")
        assert outcome.status == 0, outcome.err
