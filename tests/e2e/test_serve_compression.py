"""--compress, against the websockets library and with frames that are made by hand."""

import json
import socket
import zlib

import pytest
from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory

from client import PATIENCE
from games import LEDGER

ITEMS = """
state.items = {}
for n = 1, 5000 do state.items["item" .. n] = { x = n } end
on_input("move", function(player, count)
  for n = 1, count do state.items["item" .. n].x = state.items["item" .. n].x + 1 end
  room.broadcast("moved", ("é"):rep(count))
end)
"""
COMPRESSED_TEXT = 0xC1


def deflate(data, ending=zlib.Z_SYNC_FLUSH):
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(data) + packer.flush(ending)).removesuffix(b"\0\0\xff\xff")


def talk(daemon, offer, *payloads):
    """Sends compressed messages and a close. Gives the answer's head, and its frames as (first byte, payload)."""
    frames = [bytes([COMPRESSED_TEXT, 0x80 | len(payload), 0, 0, 0, 0]) + payload for payload in payloads]
    with socket.create_connection(("127.0.0.1", daemon.port), PATIENCE) as connection:
        connection.sendall(b"GET /ws HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                           b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n"
                           b"Sec-WebSocket-Extensions: %b\r\n\r\n" % offer.encode())
        reader = connection.makefile("rb")
        head = b"".join(iter(reader.readline, b"\r\n")).decode()
        heard = []
        for frame in frames + [b"\x88\x82\0\0\0\0\x03\xe8"]:
            connection.sendall(frame)
            while True:
                first, length = reader.read(2)
                heard.append((first, reader.read(length)))
                if first == 0x88:
                    return head, heard
                if b"pong" in heard[-1][1]:
                    break


def test_compressed_and_plain_clients_see_the_same_room(serve, make_game):
    daemon = serve(make_game(ITEMS), "--compress")
    clients = [daemon.connect(), daemon.connect(compression=None), daemon.connect(compression=None, extensions=[
        ClientPerMessageDeflateFactory(client_max_window_bits=True, server_no_context_takeover=True)])]
    assert [len(client.socket.extensions) for client in clients] == [1, 0, 1]
    for client in clients:
        assert client.try_join() == "welcome"
    counts = [1, 8, 9, 100, 5000, 5000]
    for turn, count in enumerate(counts):
        clients[turn % 3].act("move", count)
    state = daemon.room(clients[0].room)["state"]
    for client in clients:
        client.until(lambda: len(client.of_type("message")) == len(counts))
        assert client.state == state
        assert [message["data"] for message in client.of_type("message")] == ["é" * count for count in counts]
    plain_bytes = sum(len(text.encode()) for text in clients[1].texts)
    assert daemon.metric("sent_bytes_total") < 2 * plain_bytes  # the other two get under half each


def test_only_an_offer_that_can_be_met_is_accepted_and_only_with_the_flag(serve, make_game):
    game = make_game(LEDGER)
    daemon = serve(game, "--compress")
    offers = {"permessage-deflate": True, "permessage-deflate ;client_max_window_bits=10": True, "x-other": False,
              "permessage-deflate; server_max_window_bits=10": False, "permessage-deflate; new": False, ",;": False,
              "permessage-deflate; server_max_window_bits=10, permessage-deflate": True, "permessage-deflater": False}
    for offer, is_accepted in offers.items():
        assert ("permessage-deflate" in talk(daemon, offer)[0]) == is_accepted, offer
    head, heard = talk(serve(game), "permessage-deflate", deflate(b'{"type":"ping"}'))
    assert "permessage-deflate" not in head and heard[-1] == (0x88, (1002).to_bytes(2, "big"))


@pytest.mark.parametrize("payload, code, cause", [
    (deflate(b" " * 65537), 1009, "too large"), (b"\xff\xff\xff", 1007, "damaged"), (deflate(b'"\xff"'), 1007, "UTF-8"),
], ids=["large", "damaged", "not UTF-8"])
def test_the_limits_apply_to_the_inflated_text(serve, make_game, payload, code, cause):
    daemon = serve(make_game(LEDGER), "--compress")
    _, heard = talk(daemon, "permessage-deflate", deflate(b'{"type":"ping","id":1}'.ljust(65536)),
                    deflate(b'{"type":"ping","id":2}', zlib.Z_FINISH), payload)
    first, second, error = (json.loads(text) for _, text in heard[:-1])
    assert (first["id"], second["id"]) == (1, 2) and cause in error["message"]
    assert heard[-1] == (0x88, code.to_bytes(2, "big"))
