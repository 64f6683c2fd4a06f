"""The servers that are measured, each as a process with the same few operations."""

import json
import os
import re
import struct
import subprocess
import time
import urllib.request
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Optional

from crowd import BINARY, TEXT, Client
from measuring import HERE, Bench

ADMIN_TOKEN = "bench"
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server(ABC):
    def __init__(self, bench: Bench, *command: object, **variables: str) -> None:
        with open(bench.scratch / "log", "w") as log:
            self.process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=log,
                                            text=True, env=os.environ | variables)
        assert self.process.stdout
        address = re.fullmatch(r"listening on http://127.0.0.1:(\d+)\n", self.process.stdout.readline())
        if not address:
            self.stop()
            raise SystemExit(f"{command} did not start: {(bench.scratch / 'log').read_text()}")
        self.port = int(address[1])

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()

    def request(self, path: str, body: Optional[object] = None) -> str:
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}",
                                         None if body is None else json.dumps(body).encode(),
                                         {"Authorization": f"Bearer {ADMIN_TOKEN}"})
        with LOCAL.open(request, timeout=200) as answer:
            return str(answer.read().decode())

    def post(self, path: str, body: object) -> Any:
        return json.loads(self.request(path, body))

    def cpu_seconds(self) -> float:
        """Of all its threads, user and system. The number is what clock_getcpuclockid gives on Linux."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    @abstractmethod
    def create_room(self, options: dict[str, int]) -> str: ...

    @abstractmethod
    def join(self, room: str) -> Client: ...

    def push(self, client: Client, vx: float, vy: float) -> None:
        client.send(TEXT, b'{"type":"input","name":"push","data":{"vx":%r,"vy":%r}}' % (vx, vy))


class Tickwork(Server):
    def __init__(self, bench: Bench, data: Path, *flags: str, game: Path = HERE / "bounce") -> None:
        super().__init__(bench, bench.binary, "serve", game, "--port", 0, "--data", data, *flags,
                         TICKWORK_ADMIN_TOKEN=ADMIN_TOKEN)

    def create_room(self, options: dict[str, int]) -> str:
        return str(self.post("/api/rooms", {"options": options})["room"])

    def join(self, room: str) -> Client:
        client = Client(self.port, "/ws", offers_deflate=True)
        client.send(TEXT, json.dumps({"type": "join", "room": room}).encode())
        client.await_messages(2)
        return client

    def metrics(self) -> dict[str, float]:
        lines = (line.removeprefix("tickwork_").split() for line in self.request("/metrics").splitlines())
        return {words[0]: float(words[1]) for words in lines if words[0] != "#"}


class Colyseus(Server):
    JOIN_ROOM, ROOM_DATA = b"\x0a", b"\x0d"

    def __init__(self, bench: Bench, entities: int) -> None:
        super().__init__(bench, "node", HERE / "colyseus/server.js", NODE_ENV="production",
                         BUFFER_SIZE=str(max(8192, entities * 64)))

    def create_room(self, options: dict[str, int]) -> str:
        return str(self.post("/matchmake/create/bounce", options)["room"]["roomId"])

    def join(self, room: str) -> Client:
        seat = self.post(f"/matchmake/joinById/{room}", {})
        client = Client(self.port, f"/{seat['room']['processId']}/{room}?sessionId={seat['sessionId']}")
        client.await_messages(1)
        client.send(BINARY, self.JOIN_ROOM)
        client.await_messages(2)
        return client

    def push(self, client: Client, vx: float, vy: float) -> None:
        # In MessagePack: "push", then {"vx": vx, "vy": vy}.
        client.send(BINARY, self.ROOM_DATA + b"\xa4push\x82\xa2vx\xcb%b\xa2vy\xcb%b"
                    % (struct.pack(">d", vx), struct.pack(">d", vy)))


class Floor(Server):
    """The socket calls alone: see floor.c."""

    def __init__(self, bench: Bench, message_bytes: int) -> None:
        subprocess.run(["gcc", "-O2", "-D_GNU_SOURCE", HERE / "floor.c", "-o", bench.scratch / "floor"], check=True)
        super().__init__(bench, bench.scratch / "floor", message_bytes)

    def create_room(self, options: dict[str, int]) -> str:
        return ""

    def join(self, room: str) -> Client:
        return Client(self.port, "/")
