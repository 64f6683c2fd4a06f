"""A WebSocket client that says exactly which bytes go out, and reads only when it is told to."""

import json
import socket
import struct

from client import PATIENCE

HANDSHAKE = (b"GET /ws HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n")
FINAL, CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0x80, 0, 1, 2, 8, 9, 10
MASK = b"\x12\x34\x56\x78"


def frame(payload, first=FINAL | TEXT):
    """`payload` is bytes, or a dict to send as JSON."""
    payload = json.dumps(payload).encode() if isinstance(payload, dict) else payload
    size = len(payload)
    length = (bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0xFE, size) if size < 65536
              else struct.pack(">BQ", 0xFF, size))
    return bytes([first]) + length + MASK + bytes(byte ^ MASK[at % 4] for at, byte in enumerate(payload))


def talk(daemon, data):
    """Sends bytes, and gives all that comes back until the server closes."""
    with Wire(daemon, data) as wire:
        return wire.incoming.read()


class Wire:
    def __init__(self, daemon, data=HANDSHAKE):
        self.socket = socket.create_connection(("127.0.0.1", daemon.port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.incoming = self.socket.makefile("rb")
        self.status = self.headers = None
        self.send(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.incoming.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def reset_on_close(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def read_head(self):
        """Gives the HTTP status."""
        if not self.status:
            self.status = int(self.incoming.readline().split()[1])
            lines = (line.decode().rstrip().split(": ", 1) for line in iter(self.incoming.readline, b"\r\n"))
            self.headers = {name.lower(): value for name, value in lines}
        return self.status

    def read_frame(self):
        """Gives the opcode and the payload."""
        assert self.read_head() == 101
        first, size = self.incoming.read(2)
        assert first & 0xF0 == FINAL and size < 0x80, "a server's frame is whole and has no mask"
        if size >= 126:
            least, width = (126, 2) if size == 126 else (65536, 8)
            size = int.from_bytes(self.incoming.read(width), "big")
            assert size >= least, "a length takes its shortest form"
        return first & 0x0F, self.incoming.read(size)

    def next(self, kind):
        """Reads up to the next message of this type."""
        while True:
            opcode, payload = self.read_frame()
            assert opcode != CLOSE, payload
            if opcode == TEXT and (message := json.loads(payload))["type"] == kind:
                return message

    def read_close_code(self):
        while (found := self.read_frame())[0] != CLOSE:
            pass
        return int.from_bytes(found[1][:2], "big")
