"""kill -9, again and again, in the middle of play."""

import random
import time

import pytest

from client import Closed
from daemon import wait_for
from games import TICKER

NAP = 261  # ticks: longer than the second that a recovery runs on
GAME = f"""
state.got, state.wakes = {{}}, array {{}}
on("join", function(player) state.got[player.id] = array {{}} end)
on_input("note", function(player, number)
  table.insert(state.got[player.id], number)
  state.luck = math.random(1000000)
end)
on("tick", function() state.tick = room.tick end)
spawn(function()
  while true do
    sleep({NAP / 200})
    table.insert(state.wakes, room.tick)
  end
end)
"""


def play(players, dice):
    for _ in range(dice.randint(1, 12)):
        player = dice.choice(players)
        player.input("note", player.seq + 1)
        time.sleep(dice.random() * 0.004)


@pytest.mark.parametrize("rounds, fsync", [(50, "second"), (5, "always")])
def test_a_match_survives(serve, make_game, rounds, fsync):
    dice = random.Random(rounds)
    daemon = serve(make_game(GAME, tick="5ms", snapshot="10ms", reconnect_seconds=600), "--fsync", fsync)
    players = [daemon.join(), daemon.join()]
    for _ in range(rounds):
        if dice.random() < 0.5:
            dice.choice(players).act("other")
        play(players, dice)
        daemon.kill()
        for player in players:
            with pytest.raises(Closed):
                player.until(lambda: False)
        if dice.random() < 0.1:  # and once more, in the middle of the recovery
            daemon.start()
            time.sleep(dice.random() * 0.01)
            daemon.kill()
        daemon.start()
        for index, before in enumerate(players):
            players[index] = player = daemon.resume(before)
            assert (player.room, player.id) == (before.room, before.id)
            assert player.tick > before.tick and (player.ack or 0) >= (before.ack or 0)
            for id_, seen in before.state["got"].items():
                assert player.state["got"][id_][:len(seen)] == seen
            sent = [message["data"] for message in before.sent if message.get("name") == "note"]
            own = player.state["got"][player.id]
            assert [number for number in sent if number <= (player.ack or 0)] == [n for n in own if n in sent]
            assert own == sorted(set(own))
            assert player.state["wakes"] == list(range(NAP, player.tick + 1, NAP))
    assert sum(map(len, players[0].state["got"].values())) > rounds
    replayed = daemon.finish(players[0].room)
    assert replayed["faults"] == 0 and len(replayed["state"]["wakes"]) > rounds / 2
    for player in players:
        assert player.next("end")["hash"] == replayed["hash"] and player.state == replayed["state"]


def test_whoever_learns_of_an_input_finds_it_in_the_file(serve, make_game):
    """The lines of the ticks between two views wait for one write, and there are other ways to learn than a view."""
    source = TICKER + 'on_input("tell", function(_, text) print(text) end)'
    daemon = serve(make_game(source, tick="2ms", snapshot="100ms"))
    ann = daemon.join()

    def is_locked():
        return daemon.api("GET", "rooms")["rooms"][0]["locked"]

    for turn in range(5):
        for name, data, has_learnt in [
            ("say", f"view {turn}", lambda: ann.receive() and f"view {turn}" in ann.state["said"]),
            ("say", f"api {turn}", lambda: f"api {turn}" in daemon.room(ann.room)["state"]["said"]),
            ("tell", f"log {turn}", lambda: f"log {turn}" in daemon.log_text),
            ("lock", turn % 2 == 0, lambda: is_locked() == (turn % 2 == 0)),
        ]:
            seq = ann.input(name, data)
            wait_for(has_learnt)
            assert seq in [record["seq"] for record in daemon.records(ann.room, "input")], data


def test_an_input_is_recorded_with_its_senders_seat_and_nothing_else_that_it_brought(serve, make_game):
    daemon = serve(make_game(TICKER))
    ann, bob = daemon.join(), daemon.join()
    ann.send("input", player=bob.id, tick=1, name="say", padding="x", data="one", seq=3.0)
    ann.send("input", name="say", seq=None, data="two", files={})
    ann.until(lambda: ann.state["said"] == ["one", "two"])
    records = daemon.records(ann.room, "input")
    assert [{**record, "tick": record["tick"] > 1} for record in records] == [
        {"tick": True, "type": "input", "player": ann.id, "name": "say", "data": "one", "seq": 3},
        {"tick": True, "type": "input", "player": ann.id, "name": "say", "data": "two"}]
    assert ann.ack == 3 and isinstance(records[0]["seq"], int)


def test_the_lines_of_a_room_that_cannot_keep_pace_do_not_wait_for_its_next_view(serve, make_game):
    source = TICKER + 'on("tick", function() for _ = 1, state.shouted or 0 do end end)'
    daemon = serve(make_game(source, tick="1ms", snapshot="100ms"))
    ann = daemon.join()
    ann.input("shout", 3_000_000)
    views = []
    while len(set(views)) == len(views):  # until an input is sent and written between the same views as the last
        assert len(views) < 8, views
        seq = ann.input("say", "something")
        record = wait_for(lambda: [record for record in daemon.records(ann.room, "input") if record["seq"] == seq])[0]
        views.append((record["tick"] - 1) // 100)
