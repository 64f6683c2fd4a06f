#!/usr/bin/python3
"""A whole client: terminal.py [ADDRESS [GAME]]

It prints the view whenever that changes. Type an input's name and its data to send it, such as
    play {"card": "8S"}
It needs the websockets package.
"""

import asyncio
import json
import sys
from typing import Any

from websockets.client import WebSocketClientProtocol, connect
from websockets.exceptions import WebSocketException


def apply_patch(old: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    if isinstance(old, list) and "[]" in patch:
        items = (old + [None] * patch["[]"])[:patch["[]"]]
        return [apply_patch(item, patch[str(at)]) if str(at) in patch else item
                for at, item in enumerate(items)]
    kept = old if isinstance(old, dict) else {}
    changed = {key: apply_patch(kept.get(key), change) for key, change in patch.items()}
    return {key: value for key, value in {**kept, **changed}.items() if value is not None}


def without_display(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: without_display(item) for key, item in value.items() if key != "display"}


async def send_typed_inputs(socket: WebSocketClientProtocol) -> None:
    keyboard = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(keyboard)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)
    async for line in keyboard:
        name, _, data = line.decode().strip().partition(" ")
        try:
            await socket.send(json.dumps({"type": "input", "name": name, "data": json.loads(data or "null")}))
        except json.JSONDecodeError as error:
            print(f"the data is not JSON: {error}", file=sys.stderr)


async def play(address: str = "ws://127.0.0.1:7777/ws", game: str = "eights") -> None:
    async with connect(f"{address}?game={game}", max_size=None) as socket:
        await socket.send(json.dumps({"type": "join", "game": game, "name": "terminal"}))
        typing = asyncio.create_task(send_typed_inputs(socket))
        view, shown = None, None
        async for text in socket:
            message = json.loads(text)
            if message["type"] in ("snapshot", "delta"):
                view = message.get("view") or apply_patch(view, message["patch"])
                if without_display(view) != shown:
                    shown = without_display(view)
                    print(json.dumps(shown), flush=True)
            elif message["type"] == "error" and view is None:
                sys.exit(message["message"])
            else:
                print(text, flush=True)
        typing.cancel()


if __name__ == "__main__":
    try:
        asyncio.run(play(*sys.argv[1:3]))
    except (OSError, WebSocketException) as failure:
        sys.exit(f"the connection failed: {failure}")
    except KeyboardInterrupt:
        pass
