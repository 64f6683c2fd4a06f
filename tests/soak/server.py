"""The daemon under the soak: its API, its game's folder, and what the system says that it holds."""

import http.client
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

ADMIN_TOKEN = "soak"
PATIENCE = 60  # seconds; only a failing soak waits this long
GAME = Path(__file__).parent / "game"


class Failure(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


class Server:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.game, self.data, self.log = folder / "game", folder / "data", folder / "log"
        shutil.copytree(GAME, self.game)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TICKWORK_")}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [binary, "serve", self.game, "--port", "0", "--data", self.data], stdout=subprocess.PIPE,
                stderr=log, text=True, env=inherited | {"TICKWORK_ADMIN_TOKEN": ADMIN_TOKEN})
        assert self.process.stdout
        line = self.process.stdout.readline()
        require(line.startswith("listening on "), f"the server did not start: {self.log.read_text()}")
        self.port = int(line.rsplit(":", 1)[1])

    def api(self, method: str, path: str, body: object = None, status: int = 200) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, f"/api/{path}", None if body is None else json.dumps(body),
                               {"Authorization": f"Bearer {ADMIN_TOKEN}"})
            response = connection.getresponse()
            answer = json.load(response)
        finally:
            connection.close()
        require(response.status == status, f"{method} /api/{path} answered {response.status}: {answer}")
        return answer

    def edit_game(self, edition: str) -> None:
        draft = self.game / "draft"
        draft.write_text((GAME / "main.lua").read_text().replace("state.edition = 0", f"state.edition = {edition}"))
        draft.replace(self.game / "main.lua")

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def stop(self) -> None:
        self.process.terminate()
        require(self.process.wait(PATIENCE) == 0, f"the server exited with {self.process.returncode}")
        errors = [line for line in self.log.read_text().splitlines() if '"level":"error"' in line]
        require(not errors, f"the server logged {len(errors)} errors, such as {errors[:1]}")
