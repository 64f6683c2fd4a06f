"""Rooms outlive their process, and their disk's bad days."""

import gzip
import json
import resource
import time

import pytest

from daemon import JWT_SECRET, make_jwt, wait_for
from games import LEDGER, TICKER
from program import tickwork, write_files


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def make_endless(daemon, code):
    """Makes a room's recovery take longer than any test."""
    append(daemon.recording(code), '{"tick":1000000000000,"type":"host"}\n')


def test_after_sigterm_everything_is_as_it_was(serve, make_game):
    daemon = serve(make_game(TICKER))
    ann = daemon.join(create=True, unlisted=True)
    gone = daemon.join(room=ann.room)
    gone.send("leave")
    gone.read_to_close()
    ann.act("lock", True)
    daemon.control(ann.room, "time-scale", time_scale=3)
    listed = daemon.make_room()
    daemon.stop()
    assert ann.read_to_close() == 1001 and not ann.of_type("end")
    daemon.start()
    assert [room["room"] for room in daemon.api("GET", "rooms")["rooms"]] == [listed]
    assert daemon.try_join(room=ann.room) == "room_full"
    assert daemon.try_join(resume=gone.welcome["resume"]) == "unauthorized"
    again = daemon.resume(ann)
    assert again.ack == 1 and again.tick > ann.tick and again.receive()["time_scale"] == 3
    assert again.state["events"][-2:] == [f"disconnect {ann.id}", f"reconnect {ann.id}"]
    again.act("lock", False)
    assert daemon.join(room=ann.room).id not in (ann.id, gone.id)
    assert daemon.join().room == listed
    daemon.finish(ann.room)


@pytest.mark.parametrize("steps", [1, 100])
def test_a_paused_room_comes_back_paused_on_its_tick(serve, make_game, steps):
    daemon = serve(make_game(TICKER))
    ann = daemon.join()
    daemon.control(ann.room, "step", ticks=steps)
    before = daemon.room(ann.room)
    for _ in range(2):
        daemon.kill()
        assert daemon.start().room(ann.room) == before
    assert daemon.resume(ann).tick == before["tick"]


def test_a_room_needs_nothing_but_its_recording_and_a_seat_is_not_kept_for_ever(serve, make_game):
    daemon = serve(make_game(LEDGER, name="old", reconnect_seconds=0.2))
    ann = daemon.join()
    daemon.kill()
    make_game("", name="new")
    watcher = daemon.start().join(room=ann.room, spectate=True)
    assert watcher.welcome["game"] == "old"
    watcher.until(lambda: watcher.state["events"][1:] == [f"disconnect {ann.id}", f"leave {ann.id}"])


@pytest.mark.parametrize("torn", ['{"tick":9999,"type":"inp', "\0" * 100])
def test_a_torn_last_line_is_cut_off(serve, make_game, torn):
    daemon = serve(make_game(LEDGER))
    ann = daemon.join()
    ann.act("say", "whole")
    daemon.kill()
    append(daemon.recording(ann.room), torn)
    append(daemon.data / "results.jsonl", torn)
    daemon.start().resume(ann).act("say", "more")
    assert daemon.finish(ann.room)["state"]["said"] == ["whole", "more"]
    assert [result["room"] for result in daemon.results()] == [ann.room]


def test_a_damaged_recording_is_reported_by_line_and_set_aside_untouched(serve, make_game):
    daemon = serve(make_game(LEDGER))
    damages = {
        ":4:": lambda text: text.replace('"type":"host"', "???", 1),
        "mismatch": lambda text: text.replace('"data":"true"', '"data":"lie"'),
        "format": lambda text: text.replace('"format":1', '"format":2'),
        ":1:": lambda text: "not a recording\n",
    }
    clients = [daemon.join(create=True) for _ in range(len(damages) + 1)]
    for client in clients:
        client.act("say", "true")
        daemon.control(client.room, "step", ticks=100)
    daemon.stop()
    wanted = {}
    for client, (cause, damage) in zip(clients, damages.items()):
        path = daemon.recording(client.room)
        path.write_text(damage(path.read_text()))
        wanted[client.room] = (cause, path.read_text())
    daemon.start()
    wait_for(lambda: len(daemon.logged("room_set_aside")) == len(damages))
    for entry in daemon.logged("room_set_aside"):
        cause, text = wanted[entry["room"]]
        assert cause in entry["text"] and daemon.try_join(room=entry["room"]) == "no_such_room"
        assert (daemon.data / "set-aside" / f"{entry['room']}.jsonl").read_text() == text
        assert not daemon.recording(entry["room"]).exists()
    assert daemon.resume(clients[-1]).state["said"] == ["true"]
    assert not daemon.results()


def test_a_room_with_a_waiting_client_goes_first_while_the_server_serves(serve, make_game):
    daemon = serve(make_game(TICKER, max_seconds=0), "--workers", 1)
    endless, ann = sorted((daemon.join(create=True) for _ in range(2)), key=lambda client: client.room)
    daemon.stop()
    make_endless(daemon, endless.room)
    for _ in range(4):  # a clean stop in the middle of a recovery is not held against the room
        daemon.start().resume(ann).act("say", "back")
        daemon.join(create=True).act("say", "new")
        assert daemon.metric("rooms_recovering") >= 1
        waiting = daemon.connect()
        waiting.send("join", resume=endless.welcome["resume"])
        daemon.stop()
    assert daemon.recording(endless.room).exists()


def test_a_token_alone_finds_its_seat_in_a_room_that_is_still_recovering(serve, make_game):
    daemon = serve(make_game(TICKER, max_seconds=0), "--workers", 2, env={"TICKWORK_JWT_SECRET": JWT_SECRET})
    ann, bob = (daemon.join(token=make_jwt({"sub": name}), unlisted=True) for name in ("ann", "bob"))
    daemon.control(ann.room, "step", ticks=20000)
    daemon.stop()
    make_endless(daemon, bob.room)
    assert daemon.start().join(token=make_jwt({"sub": "ann"})).room == ann.room
    assert daemon.join(token=make_jwt({"sub": "new"})).room not in (ann.room, bob.room)


def test_a_room_in_whose_recovery_the_server_keeps_dying_is_set_aside(serve, make_game):
    daemon = serve(make_game(TICKER, max_seconds=0), "--workers", 1)
    fatal, innocent = sorted(daemon.make_room() for _ in range(2))
    daemon.stop()
    make_endless(daemon, fatal)
    marker = daemon.data / "recovering" / f"{fatal}.json"
    for attempt in (1, 2, 3):
        daemon.start()
        wait_for(lambda: marker.exists() and f'"attempts":{attempt}' in marker.read_text())
        daemon.kill()
    daemon.start()
    entry, = wait_for(lambda: daemon.logged("room_set_aside"))
    assert entry["room"] == fatal and "died 3 times" in entry["text"]
    daemon.join(room=innocent)
    assert not list(marker.parent.iterdir())


@pytest.mark.parametrize("has_result", [False, True])
def test_a_crash_between_the_end_and_the_archive_loses_and_repeats_nothing(serve, make_game, has_result):
    daemon = serve(make_game(LEDGER))
    ann = daemon.join()
    daemon.finish(ann.room)
    result, = daemon.results()
    plain = daemon.recording(ann.room)
    wait_for(lambda: not plain.exists())
    daemon.stop()
    packed, feed = plain.with_suffix(".jsonl.gz"), daemon.data / "results.jsonl"
    text = gzip.decompress(packed.read_bytes())
    plain.write_bytes(text)
    packed.rename(plain.with_suffix(".tmp"))
    if not has_result:
        feed.write_text(feed.read_text().splitlines(keepends=True)[0])
    daemon.start()
    wait_for(lambda: not plain.exists())
    assert list(plain.parent.iterdir()) == [packed] and gzip.decompress(packed.read_bytes()) == text
    again, = daemon.results()
    assert {**again, "ended": 0} == {**result, "ended": 0}


@pytest.mark.parametrize("fsync", ["second", "always"])
def test_a_room_pauses_and_says_so_while_its_recording_cannot_grow(serve, make_game, fsync):
    daemon = serve(make_game(TICKER + "--" + "x" * 20000), "--fsync", fsync)
    ann = daemon.join()
    _, unlimited = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (20000, unlimited))  # the log still fits
    ann.input("say", "held back")
    pace = ann.next("pace")
    assert pace["paused"] and "recording" in pace["reason"]
    assert ann.ping() == ann.ping() and ann.ack is None
    assert daemon.try_join() == daemon.try_join(room=ann.room) == "server_full"
    assert daemon.http("GET", f"/api/rooms/{ann.room}").status == 503
    assert daemon.metric("rooms_unwritable") == 1
    assert "File too large" in json.dumps(wait_for(lambda: daemon.logged("disk")))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert not ann.next("pace")["paused"]
    ann.until(lambda: ann.ack == 1)
    assert daemon.finish(ann.room)["state"]["said"] == ["held back"]
    assert daemon.metric("rooms_unwritable") == 0
    assert [entry["room"] for entry in daemon.api("GET", "recordings")["recordings"]] == [ann.room]


def test_a_seats_time_does_not_run_out_while_the_disk_keeps_its_player_out(serve, make_game):
    daemon = serve(make_game(LEDGER + "--" + "x" * 20000, reconnect_seconds=2))
    ann = daemon.join()
    _, unlimited = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (20000, unlimited))
    posted = daemon.http("POST", f"/api/rooms/{ann.room}/events", {"name": "set", "data": 1})
    assert posted.status == 503 and "takes effect then" in posted.json["error"]
    ann.close()
    time.sleep(2.1)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    wait_for(lambda: daemon.metric("rooms_unwritable") == 0)
    assert daemon.resume(ann).state["set"] == 1


@pytest.mark.parametrize("text, cause", [('{"type":"results","format":2}\n', "format 2, from a newer Tickwork"),
                                         ("notes\n", "not a results file")])
def test_a_results_file_that_is_not_ours_is_named_and_left_alone(make_game, tmp_path, text, cause):
    data = write_files(tmp_path / "data", {"results.jsonl": text})
    outcome = tickwork("serve", make_game(""), "--port", 0, "--data", data)
    assert outcome.status == 2 and cause in outcome.err and (data / "results.jsonl").read_text() == text


def test_a_result_that_cannot_be_written_yet_is_not_lost(serve, make_game):
    daemon = serve(make_game("on('go', function() room.finish(('x'):rep(20000)) end)"))
    codes = [daemon.make_room() for _ in range(2)]
    _, unlimited = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (30000, unlimited))  # one result, not two
    for code in codes:
        daemon.control(code, "events", name="go")
    assert "results.jsonl" in wait_for(lambda: daemon.logged("disk"))[0]["text"]
    assert len(daemon.results()) == 1 and daemon.recording(codes[1]).exists()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    wait_for(lambda: not daemon.recording(codes[1]).exists())
    assert [(result["room"], result["result"]) for result in daemon.results()] == [
        (code, "x" * 20000) for code in codes]
