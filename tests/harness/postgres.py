"""A private PostgreSQL cluster on loopback, and a pooler in front of it."""
import os
import shutil
import signal
import socket
import statistics
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from . import wait_until

BINARIES = Path("/usr/lib/postgresql/15/bin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Cluster:
    """Its superuser is `admin`. Warehouses belong to `lab`, who is none."""

    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="framehouse-postgres-"))
        self.data = self.folder / "data"
        self.port = free_port()
        self.durable = durable
        # The server refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self.tool("initdb", "--no-sync", "--auth=trust", "--username=admin", "--encoding=UTF8",
                  "--locale=C.UTF-8", f"--wal-segsize={16 if durable else 1}", self.data)
        self.start()
        self.psql("CREATE ROLE lab LOGIN CREATEDB")

    def tool(self, name, *words, check=True):
        subprocess.run([BINARIES / name, *words], user=self.owner, group=self.owner,
                       cwd=self.folder, env={**os.environ, "HOME": str(self.folder)}, check=check,
                       stdout=subprocess.DEVNULL)

    def start(self):
        settings = f"-p {self.port} -h 127.0.0.1 -k {self.folder}" + ("" if self.durable else " -F")
        self.tool("pg_ctl", "start", "-w", "-D", self.data, "-l", self.folder / "log",
                  "-o", settings)

    def stop(self):
        """As abrupt as a crash."""
        self.tool("pg_ctl", "stop", "-w", "-D", self.data, "-m", "immediate", check=False)

    def process_id(self):
        return int((self.data / "postmaster.pid").read_text().split()[0])

    @contextmanager
    def silent(self):
        """New connections are accepted, and then get no answer."""
        os.kill(self.process_id(), signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.process_id(), signal.SIGCONT)

    @contextmanager
    def pooled(self, uri):
        """The same database through PgBouncer, which gives each transaction the next session."""
        port, folder = free_port(), Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o755)
        (folder / "users").write_text('"lab" ""\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\n"
            "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n")
        with subprocess.Popen(["/usr/sbin/pgbouncer", "-q", folder / "ini"], user=self.owner,
                              group=self.owner) as pooler:
            try:
                wait_until(lambda: pooler.poll() is not None or is_listening(port))
                assert pooler.poll() is None
                yield uri.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.kill()

    def limit_files(self, size):
        """From the next connection on, no file can grow past `size`, as on a full disk."""
        subprocess.run(["prlimit", f"--pid={self.process_id()}", f"--fsize={size}:"], check=True,
                       user=self.owner, group=self.owner)

    def require_password(self, role, password):
        """Makes a role that logs in with a password, which the server itself also knows."""
        self.psql(f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
        rules = self.data / "pg_hba.conf"
        rules.write_text(f"host all {role} 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
        known = self.folder / ".pgpass"
        known.write_text(f"127.0.0.1:*:*:{role}:{password}\n")
        known.chmod(0o600)
        if self.owner:
            shutil.chown(known, self.owner)
        self.stop()
        self.start()

    def uri(self, database="postgres", user="lab"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def psql(self, statement, uri=None):
        return subprocess.run(
            [BINARIES / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", uri or self.uri(user="admin")],
            env={**os.environ, "PGOPTIONS": "-c client_min_messages=warning"},
            input=statement, text=True, check=True, stdout=subprocess.PIPE).stdout.strip()

    def time_ms(self, statement, uri, runs=3):
        """The median, as a dashboard meets it: on a new connection with the server's settings."""
        return statistics.median(
            float(self.psql(f"\\timing on\n{statement}", uri).rsplit("Time: ", 1)[1].split()[0])
            for _ in range(runs))

    def new_database(self, user="lab"):
        name = "w" + uuid.uuid4().hex
        self.psql(f"CREATE DATABASE {name} OWNER {user}")
        return self.uri(name, user)

    def drop_database(self, uri):
        self.psql(f"DROP DATABASE {uri.rsplit('/', 1)[1]} WITH (FORCE)")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)
