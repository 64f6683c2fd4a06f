"""How clients find rooms, and how rooms come and go."""

from collections import Counter

import pytest

from daemon import wait_for
from games import LEDGER
from program import write_files


def join_together(daemon, count, **keys):
    clients = [daemon.connect() for _ in range(count)]
    for client in clients:
        client.send("join", **keys)
    return clients, [client.answer_to_join() for client in clients]


def listed(daemon):
    return {room["room"]: room for room in daemon.http("GET", "/api/rooms", token=None).json["rooms"]}


def test_joins_that_arrive_together_do_not_overfill_a_room(serve, make_game):
    source = LEDGER + 'on("join", function() sleep(0.1) end)'
    daemon = serve(make_game(source, max_players=3))
    code = daemon.make_room()
    _, answers = join_together(daemon, 20, room=code)
    assert Counter(answers) == {"welcome": 3, "room_full": 17}
    assert len(daemon.room(code)["players"]) == 3
    daemon.finish(code)


def test_matchmaking_fills_each_room_before_it_makes_another(serve, make_game):
    daemon = serve(make_game(LEDGER, max_players=4), "--workers", 3)
    clients, answers = join_together(daemon, 22)
    assert set(answers) == {"welcome"}
    assert sorted(Counter(client.room for client in clients).values()) == [2, 4, 4, 4, 4, 4]
    assert sorted(room["players"] for room in listed(daemon).values()) == [2, 4, 4, 4, 4, 4]


def test_matchmaking_moves_on_from_a_room_that_locks_meanwhile(serve, make_game):
    source = LEDGER + 'on("join", function() room.lock(#room.players() == 2) end)'
    daemon = serve(make_game(source), "--workers", 2)
    clients = [daemon.connect() for _ in range(12)]
    for client in clients:
        client.send("join")
        client.input("say", "early")
    assert {client.answer_to_join() for client in clients} == {"welcome"}
    assert set(Counter(client.room for client in clients).values()) == {2}
    for client in clients:
        client.until(lambda: client.state["said"] == ["early", "early"])


@pytest.mark.parametrize("source", ["room.lock(true)", "room.add_bot('idle')"])
def test_a_game_that_takes_nobody_costs_one_room(serve, make_game, source):
    daemon = serve(make_game(source, {"bot.lua": ""}, bots={"idle": "bot.lua"}, max_players=1))
    assert daemon.try_join() == "room_full"
    assert daemon.metric("rooms") == 1


def test_a_join_that_brings_a_room_down_is_not_passed_on_to_the_next(serve, make_game):
    daemon = serve(make_game("on('join', function(p) kept = ('x'):rep(p.data) end)", limits={"memory_mb": 4}))
    _, spared = daemon.make_room(), daemon.make_room()
    assert daemon.try_join(data=30000000) == "no_such_room"
    assert list(listed(daemon)) == [spared] and daemon.metric("rooms_ended_total") == 1


def test_the_watchdog_ends_a_stalled_room_and_its_worker_goes_on(serve, make_game):
    source = LEDGER + "on_input('hang', function() local a, b = ('x'):rep(8e6), ('x'):rep(8e6) while a == b do end end)"
    daemon = serve(make_game(source), "--workers", 1)
    ann, bob = daemon.join(), daemon.join(create=True)
    ann.input("hang")
    end = ann.next("end")
    assert end["reason"] == daemon.results()[0]["reason"] == "stalled" and ann.read_to_close() == 1000
    replayed = daemon.replay(ann.room).end
    assert (replayed["reason"], replayed["tick"], replayed["hash"]) == ("stalled", end["tick"], end["hash"])
    bob.act("say", "unharmed")
    daemon.finish(bob.room)


def test_a_newcomer_does_not_wait_for_a_view_that_is_far_off(serve, make_game):
    daemon = serve(make_game(LEDGER, snapshot="600s"))
    assert daemon.join().state["events"] == daemon.join(spectate=True).state["events"] == ["join p1"]


def test_a_locked_room_takes_only_spectators_and_returning_players(serve, make_game):
    daemon = serve(make_game(LEDGER))
    ann = daemon.join()
    ann.act("lock", True)
    assert daemon.try_join(room=ann.room) == "room_full"
    assert daemon.join().room != ann.room
    assert listed(daemon)[ann.room]["locked"]
    daemon.join(room=ann.room, spectate=True)
    ann = daemon.resume(ann)
    ann.act("lock", False)
    assert daemon.join().room == ann.room


def test_an_unlisted_room_is_reached_by_its_code_alone(serve, make_game):
    daemon = serve(make_game(LEDGER))
    ann = daemon.join(create=True, unlisted=True)
    stranger = daemon.join()
    assert stranger.room != ann.room
    assert list(listed(daemon)) == [stranger.room]
    assert len(daemon.http("GET", "/api/rooms?all=true", token=None).json["rooms"]) == 1
    assert len(daemon.api("GET", "rooms?all=true")["rooms"]) == 2
    assert daemon.join(room=ann.room).room == ann.room
    by_url = daemon.connect(f"?room={ann.room}")
    assert by_url.try_join() == "welcome" and by_url.room == ann.room


def test_a_client_sets_only_its_own_options_and_meets_those_who_chose_the_same(serve, make_game):
    daemon = serve(make_game("state.options = room.options", client_options=["map"]))
    backend = daemon.make_room(options={"map": "ice", "answer": 42})
    sand = daemon.join(options={"map": "sand"})
    assert sand.state == {"options": {"map": "sand"}}
    assert daemon.join(options={"map": "sand"}).room == sand.room
    assert daemon.join(options={"map": "ice"}).room == backend
    assert daemon.join().room not in (sand.room, backend)
    assert listed(daemon)[backend]["options"] == {"map": "ice"}
    assert daemon.try_join(create=True, options={"answer": 1}) == "bad_message"


def test_a_game_may_leave_making_rooms_to_its_backend(serve, make_game):
    daemon = serve(make_game("", client_create=False))
    assert daemon.try_join(create=True) == "unauthorized"
    assert daemon.try_join() == "no_such_room"
    code = daemon.make_room()
    assert daemon.join().room == code


def test_a_refused_client_is_told_why_and_may_try_again(serve, tmp_path):
    games = [write_files(tmp_path / name, {"main.lua": f"state.game = '{name}'"}) for name in ("a", "b")]
    daemon = serve(*games, "--handshake-seconds", 60)
    assert [game["name"] for game in daemon.http("GET", "/api/games", token=None).json["games"]] == ["a", "b"]
    client = daemon.connect()
    for keys, code in [({}, "no_such_game"), ({"game": "c"}, "no_such_game"),
                       ({"room": "ABCDEFGH"}, "no_such_room"), ({"room": "../x"}, "no_such_room"),
                       ({"resume": "nonsense"}, "unauthorized"), ({"protocol": 2}, "bad_message"),
                       ({"name": 7}, "bad_message"), ({"mode": "some"}, "bad_message"),
                       ({"create": True, "room": "ABCDEFGH"}, "bad_message")]:
        assert client.try_join(**keys) == code, keys
    assert client.try_join(game="b") == "welcome"
    assert client.state == {"game": "b"}
    assert client.try_join(game="a") == "bad_message"


def test_spectators_have_no_seat_and_a_limit_of_their_own(serve, make_game):
    daemon = serve(make_game(LEDGER, max_players=1, max_spectators=1))
    ann = daemon.join()
    watcher = daemon.join(spectate=True)
    assert watcher.room == ann.room and not {"player", "resume"} & set(watcher.welcome)
    assert daemon.try_join(room=ann.room, spectate=True) == "room_full"
    watcher.input("say", "boo")
    assert watcher.next("error")["code"] == "bad_input"
    assert [record["type"] for record in daemon.records(ann.room) if "player" in record] == ["join", "host"]


def test_a_join_into_a_room_that_was_empty_shows_the_present(serve, make_game):
    source = LEDGER + "every(0.02, function() state.beat = room.tick end)"
    daemon = serve(make_game(source, tick="100hz", reconnect_seconds=0))
    ann = daemon.join()
    ann.act("say", "before")
    ann.close()
    wait_for(lambda: daemon.room(ann.room)["players"] == [])
    daemon.control(ann.room, "events", name="set", data="while empty")
    tick = wait_for(lambda: (now := daemon.room(ann.room)["tick"]) > ann.tick + 20 and now)
    for client in (daemon.join(spectate=True), daemon.join()):
        assert client.room == ann.room and client.tick >= tick
        assert client.state["set"] == "while empty" and client.state["beat"] >= client.tick - 2
    assert client.state["events"][-1] == f"join {client.id}"


def test_a_room_ends_once_it_has_no_client_and_no_kept_seat(serve, make_game):
    daemon = serve(make_game(LEDGER, reconnect_seconds=0.3, empty_seconds=0.1))
    ann = daemon.join()
    ann.cut()
    result, = wait_for(daemon.results)
    assert (result["room"], result["reason"], result["players"]) == (ann.room, "empty", [ann.id])
    assert daemon.replay(ann.room).end["hash"] == result["hash"]
    assert daemon.try_join(room=ann.room) == daemon.try_join(resume=ann.welcome["resume"]) == "no_such_room"
    assert not listed(daemon)


@pytest.mark.parametrize("source", ["", "on('tick', function() end)"])
def test_a_room_ends_at_max_seconds(serve, make_game, source):
    daemon = serve(make_game(source + " on('join', function() room.set_time_scale(1000) end)", max_seconds=90))
    end = daemon.join().next("end")
    assert (end["reason"], end["tick"]) == ("limit", 5400)


def test_a_room_ends_when_its_recording_is_too_long(serve, make_game):
    daemon = serve(make_game(LEDGER), "--max-recording-bytes", 20000)
    ann = daemon.join()
    ann.input("say", "x" * 20000)
    end = ann.next("end")
    assert end["reason"] == "limit" and daemon.replay(ann.room).end["hash"] == end["hash"]


def test_the_server_limits_its_rooms_and_connections(serve, make_game):
    daemon = serve(make_game(""), "--max-rooms", 1, "--max-connections", 2, "--handshake-seconds", 60)
    ann, bob = daemon.join(), daemon.connect()
    assert bob.try_join(create=True) == "server_full"
    assert daemon.http("POST", "/api/rooms").status == 503
    late = daemon.connect()
    assert late.receive()["code"] == "server_full" and late.read_to_close() == 1013
    daemon.finish(ann.room)
    assert bob.try_join(create=True) == "welcome"


def test_a_draining_server_makes_no_rooms_but_keeps_its_own(serve, make_game):
    daemon = serve(make_game(LEDGER))
    ann = daemon.join()
    assert daemon.http("GET", "/readyz").status == 200
    daemon.api("POST", "drain")
    assert (daemon.http("GET", "/readyz").status, daemon.http("GET", "/healthz").status) == (503, 200)
    assert daemon.try_join(create=True) == "server_full"
    assert daemon.http("POST", "/api/rooms").status == 503
    daemon.join(room=ann.room).act("say", "hello")
