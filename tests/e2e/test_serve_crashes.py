"""kill -9, again and again, in the middle of play."""

import random
import time

import pytest

from client import Closed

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
