"""Runs `tickwork serve` for a test, on a free port of 127.0.0.1 and with a data folder of its own."""

import base64
import gzip
import hashlib
import hmac
import http.client
import json
import os
import re
import select
import signal
import subprocess
import time
from dataclasses import dataclass

from client import PATIENCE, Client
from program import BINARY, tickwork

ADMIN_TOKEN = "admin-token-for-tests"
JWT_SECRET = "jwt-secret-for-tests"


def wait_for(condition):
    """Polls until `condition` gives something true, and gives that."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def make_jwt(claims, secret=JWT_SECRET, algorithm="HS256"):
    """`exp` is an hour away unless it is given; a claim of None is left out."""
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
    claims = {key: value for key, value in {"exp": time.time() + 3600, **claims}.items() if value is not None}
    body = ".".join(encode(json.dumps(part).encode()) for part in ({"alg": algorithm, "typ": "JWT"}, claims))
    return body + "." + encode(hmac.digest(secret.encode(), body.encode(), hashlib.sha256))


class NotStarted(Exception):
    pass


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Daemon:
    """A variable of `env` that is None is unset. `launcher` is a command that runs the rest of its words."""

    def __init__(self, folder, *arguments, env=None, launcher=()):
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.log_path = folder / "stderr"
        self.arguments = [str(argument) for argument in arguments]
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("TICKWORK_")}
        given = {**inherited, "TICKWORK_ADMIN_TOKEN": ADMIN_TOKEN, **(env or {})}
        self.env = {key: value for key, value in given.items() if value is not None}
        self.launcher = launcher
        self.address = "127.0.0.1"
        self.process = self.port = None
        self.clients = []

    def command(self):
        return ["serve", "--data", self.data]

    def start(self, port=0):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.launcher, BINARY, *self.command(), "--port", str(port), *self.arguments],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, env=self.env, text=True)
        is_ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline() if is_ready else ""
        found = re.fullmatch(rf"listening on http://{re.escape(self.address)}:(\d+)\n", line)
        if not found:
            if is_ready and not line:
                self.process.wait(PATIENCE)
            raise NotStarted(f"it printed {line!r}\n{self.log_text}")
        self.port = int(found[1])
        return self

    def end(self, number):
        """Sends a signal, and gives the exit status."""
        process, self.process = self.process, None
        process.send_signal(number)
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()
            process.stdout.close()

    def stop(self):
        """SIGTERM. A sanitizer's report, of a leak too, fails here."""
        assert self.end(signal.SIGTERM) == 0, self.log_text

    def kill(self):
        assert self.end(signal.SIGKILL) == -signal.SIGKILL, self.log_text
        assert "Sanitizer" not in self.log_text, self.log_text

    def close(self):
        if self.process:
            self.stop()
        for client in self.clients:
            client.cut()

    @property
    def log_text(self):
        return self.log_path.read_text(errors="replace")

    def logged(self, event):
        entries = [json.loads(line) for line in self.log_text.split("\n")[:-1] if line.startswith("{")]
        return [entry for entry in entries if entry["event"] == event]

    def open_http(self):
        return http.client.HTTPConnection(f"{self.address}:{self.port}", timeout=PATIENCE)

    def http(self, method, path, body=None, token=ADMIN_TOKEN, headers=None):
        connection = self.open_http()
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                               {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, method, path, **body):
        """An admin call under /api/ that must succeed."""
        answer = self.http(method, f"/api/{path}", body or None)
        assert answer.status == 200, answer.body
        return answer.json

    def make_room(self, **body):
        return self.api("POST", "rooms", **body)["room"]

    def room(self, code):
        return self.api("GET", f"rooms/{code}")

    def control(self, code, action, **body):
        return self.api("POST", f"rooms/{code}/{action}", **body)

    def results(self):
        return self.api("GET", "results")["results"]

    def metric(self, name):
        text = self.http("GET", "/metrics").body.decode()
        return float(re.search(rf"^tickwork_{re.escape(name)} (\S+)$", text, re.MULTILINE)[1])

    def connect(self, query="", **options):
        self.clients.append(Client(f"ws://{self.address}:{self.port}/ws{query}", **options))
        return self.clients[-1]

    def try_join(self, **keys):
        """Gives "welcome" or the error's code."""
        return self.connect().try_join(**keys)

    def join(self, **keys):
        client = self.connect()
        assert client.try_join(**keys) == "welcome", client.log
        return client

    def resume(self, client):
        """A new connection for the seat of `client`, whose inputs go on counting from the same seq."""
        again = self.join(resume=client.welcome["resume"])
        again.seq = client.seq
        return again

    def recording(self, code):
        return self.data / "recordings" / f"{code}.jsonl"

    def records(self, code, kind=None):
        """The whole lines of a recording, running or finished."""
        try:
            text = self.recording(code).read_bytes()
        except FileNotFoundError:
            text = gzip.decompress(self.recording(code).with_suffix(".jsonl.gz").read_bytes())
        lines = [json.loads(line) for line in text.split(b"\n")[:-1]]
        return [line for line in lines if kind in (None, line["type"])]

    def replay(self, code, *flags):
        return tickwork("replay", self.recording(code), "--json", *flags)

    def finish(self, code):
        """Ends a room, and checks that its recording replays to the same end. Gives the replay's."""
        ended = self.api("DELETE", f"rooms/{code}")
        replayed = self.replay(code)
        assert (replayed.end["hash"], replayed.end["tick"]) == (ended["hash"], ended["tick"]), replayed.err
        return replayed.end
