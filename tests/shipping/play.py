"""play.py URL [CERTIFICATE]: plays a moment of the arena on a running server, and ends the room.

It prints the room's code and last hash, and needs TICKWORK_ADMIN_TOKEN.
"""

import asyncio
import json
import os
import ssl
import sys
from urllib import request

from websockets.client import connect


def call(method: str, url: str, trust: ssl.SSLContext | None) -> bytes:
    opener = request.build_opener(request.ProxyHandler({}), request.HTTPSHandler(context=trust))
    headers = {"Authorization": f"Bearer {os.environ['TICKWORK_ADMIN_TOKEN']}"}
    with opener.open(request.Request(url, method=method, headers=headers), timeout=60) as answer:
        return bytes(answer.read())


async def play(url: str, trust: ssl.SSLContext | None) -> str:
    async with connect(url.replace("http", "ws", 1) + "/ws?game=arena", ssl=trust) as socket:
        await socket.send(json.dumps({"type": "join", "game": "arena"}))
        welcome = json.loads(await socket.recv())
        await socket.send(json.dumps({"type": "input", "name": "move", "data": {"x": 1, "y": 0}, "seq": 1}))
        while json.loads(await socket.recv()).get("ack") != 1:
            pass
        return str(welcome["room"])


def main(url: str, certificate: str | None = None) -> None:
    trust = ssl.create_default_context(cafile=certificate) if certificate else None
    if b"viewer/main.js" not in call("GET", url, trust):
        sys.exit(f"{url} does not serve the viewer")
    room = asyncio.run(asyncio.wait_for(play(url, trust), 60))
    print(room, json.loads(call("DELETE", f"{url}/api/rooms/{room}", trust))["hash"])


if __name__ == "__main__":
    main(*sys.argv[1:])
