"""The BASIC games in scripts/, and the one that `new --basic` makes."""

import pytest

from program import ROOT, tickwork, write_files


@pytest.fixture(params=["paddles", "starfall", "two_animations_basic", "new"])
def game(request, tmp_path):
    if request.param != "new":
        return ROOT / "scripts" / request.param
    assert tickwork("new", tmp_path / "game", "--basic").status == 0
    return tmp_path / "game"


def test_its_tests_pass(game, tmp_path):
    outcome = tickwork("test", game, cwd=tmp_path)
    assert outcome.status == 0, outcome.out + outcome.err


def test_random_players_find_no_fault(game, tmp_path):
    outcome = tickwork("explore", game, "--seeds", 4, "--for", 15, cwd=tmp_path)
    assert outcome.status == 0, outcome.out + outcome.err


def test_it_survives_a_reload(game, tmp_path):
    write_files(tmp_path, {"inputs.jsonl": [{"tick": 1, "type": "join", "player": "ann"},
                                            {"tick": 400, "type": "reload", "script": "main.bas"}]})
    before, after = (tickwork("run", game, "--json", "--inputs", tmp_path / "inputs.jsonl", "--ticks", ticks)
                     for ticks in (399, 500))
    assert after.status == 0, after.out
    assert after.end["state"]["display"]["sprites"].keys() == before.end["state"]["display"]["sprites"].keys()
