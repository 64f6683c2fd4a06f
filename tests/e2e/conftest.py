import pytest

from program import write_files


@pytest.fixture
def make_game(tmp_path):
    """make_game(source of main.lua, {other files}, setting=value...) gives the game's folder."""
    def make(source, files=None, **settings):
        return write_files(tmp_path / "game", {"main.lua": source, "game.json": settings, **(files or {})})
    return make
