"""Runs real nginx with the files of deploy/nginx, in which only addresses, ports and paths are replaced."""

import http.client
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
from pathlib import Path

from client import PATIENCE, Client
from daemon import Daemon, wait_for
from program import ROOT

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


def make_certificate(folder):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "tls.key",
                    "-out", "tls.crt"], cwd=folder, check=True, capture_output=True)
    return folder


def reserve_port():
    """While this socket is open, the port goes to nobody who asks for a free one, but a server can listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Proxy(Daemon):
    """Is used like the one server that it stands for. `nodes` maps names to ports."""

    def __init__(self, folder, tls, nodes):
        super().__init__(folder)
        self.folder, self.tls, self.nodes = folder, tls, nodes
        self.trust = ssl.create_default_context(cafile=tls / "tls.crt")
        self.holders = {shipped: reserve_port() for shipped in ("443", "80", "8080", "7776")}
        self.ports = {shipped: holder.getsockname()[1] for shipped, holder in self.holders.items()}
        self.port = self.ports["443"]

    def _configure(self):
        paths = {"/etc/nginx/tickwork/tls": self.tls, "/etc/nginx/tickwork": self.folder,
                 "/etc/nginx/conf.d": self.folder, "/tmp": self.folder}
        nodes = "".join(f"{name}=127.0.0.1:{port}\n" for name, port in self.nodes.items())
        for source in (ROOT / "deploy/nginx").glob("*.*"):
            text = re.sub(r"listen (?=\d+[ ;])", "listen 127.0.0.1:", source.read_text())
            text = re.sub(rf"\b({'|'.join(self.ports)})\b", lambda found: str(self.ports[found[0]]), text)
            # After the ports, since a folder's name may hold one of their numbers.
            text = re.sub("|".join(paths), lambda found: str(paths[found[0]]), text)
            (self.folder / source.name).write_text(re.sub(r"( +\w+=[\d.]+:7777\n)+", nodes, text))

    def workers(self):
        pid = self.process.pid
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()

    def start(self):
        assert NGINX, "nginx is not installed"
        self._configure()
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen([NGINX, "-c", self.folder / "nginx.conf", "-e", "stderr"],
                                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log)
        wait_for(lambda: self.process.poll() is not None or (self.folder / "nginx.pid").exists())
        assert self.process.poll() is None, self.log_text
        assert self.http("GET", "/healthz").status == 200
        return self

    def reload(self):
        """Returns once the workers from before take no more connections."""
        def has_retired(worker):
            try:
                return b"shutting down" in Path(f"/proc/{worker}/cmdline").read_bytes()
            except OSError:
                return True
        old = self.workers()
        self._configure()
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: all(map(has_retired, old)))

    def close(self):
        log = self.log_text
        super().close()
        for holder in self.holders.values():
            holder.close()
        assert not re.search(r"\[(alert|crit|emerg)\] (?!.*setrlimit)|js exception", log), log

    def open_http(self):
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.trust)

    def connect(self, query="", **options):
        self.clients.append(Client(f"wss://127.0.0.1:{self.port}/ws{query}", ssl=self.trust, **options))
        return self.clients[-1]
