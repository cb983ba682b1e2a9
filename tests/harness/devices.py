"""Devices for `collect`: real SSH servers on loopback, an X server, and recorded hardware."""
import csv
import gzip
import json
import os
import selectors
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from . import CAPTURES, GUEST, environment, wait_until
from .postgres import free_port, is_listening

GEARS = CAPTURES / "collect/gears.trace"
USER = "lab"
PASSWORD = "open sesame's door"

# A device must never reach the real tracing state or GPU of the machine that runs the tests.
HARDWARE_TOOLS = ["trace-cmd", "i915-perf-recorder", "intel_gpu_top"]

# In tracefs, the kernel fills a new instance and empties one that is removed.
MKDIR = """
case $1 in
"$FRAMEHOUSE_SYSROOT"/sys/kernel/tracing/instances/*) exec cp -r "$HOME/instance" "$1" ;;
esac
exec /bin/mkdir "$@"
"""
RMDIR = 'rm -rf "$HOME/removed" && mv "$1" "$HOME/removed"'


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


class Device:
    """An SSH server with an account, a home, a /tmp, tools and a /sys of its own."""

    def __init__(self, folder, name, public_key, settings=""):
        self.name = name
        self.folder = Path(folder) / name
        self.home, self.tmp, self.bin, self.root = (
            self.folder / part for part in ["home", "tmp", "bin", "root"])
        for part in [self.home, self.tmp, self.bin, self.root / "sys/class"]:
            part.mkdir(parents=True)
        (self.root / "proc").symlink_to("/proc")
        for tool in HARDWARE_TOOLS:
            self.tool(tool, "exit 1")
        self.port = free_port()
        self.address = f"{USER}@127.0.0.1:{self.port}"
        self.host_key = make_key(self.folder / "host_key")
        self.variables = {"PATH": f"{self.bin}:/usr/bin:/bin", "TMPDIR": str(self.tmp),
                          "FRAMEHOUSE_SYSROOT": str(self.root)}
        self.configure(public_key, settings)
        self.start()

    def configure(self, public_key, settings):
        secret = subprocess.run(["perl", "-e", "print crypt($ARGV[0], '$6$salt$')", PASSWORD],
                                check=True, text=True, stdout=subprocess.PIPE).stdout
        (self.folder / "passwd").write_text(
            f"{USER}:{secret}:{os.getuid()}:{os.getgid()}::{self.home}:/bin/sh\n"
            "sshd:*:65534:65534::/run/sshd:/bin/false\n")
        (self.folder / "group").write_text(f"{USER}:x:{os.getgid()}:\n")
        (self.folder / "authorized_keys").write_text(public_key)
        (self.folder / "sshd_config").write_text(f"""
            {settings}
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.folder}/host_key
            AuthorizedKeysFile {self.folder}/authorized_keys
            PidFile none
            StrictModes no
            PermitRootLogin yes
            SetEnv {" ".join(f"{name}={value}" for name, value in self.variables.items())}
            """)

    def server_command(self):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        return ["/usr/sbin/sshd", "-D", "-e", "-f", self.folder / "sshd_config"]

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.server = subprocess.Popen(
                self.server_command(), stdin=subprocess.DEVNULL, stderr=log,
                start_new_session=True,
                env={"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_GROUP": self.folder / "group",
                     "NSS_WRAPPER_PASSWD": self.folder / "passwd"})
        wait_until(lambda: self.server.poll() is not None or is_listening(self.port))
        assert self.server.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self.server.terminate()
        self.server.wait()

    def write(self, path, content):
        """A file of the device's /sys or /etc."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{content}\n")
        return file

    def tool(self, name, script, interpreter="/bin/sh"):
        (self.bin / name).write_text(f"#!{interpreter}\n{script}\n")
        (self.bin / name).chmod(0o755)

    def add_tracefs(self, events, text=""):
        """An instance is in home/removed once it has been removed."""
        instance = self.home / "instance"
        for switch in ["", *events]:
            (instance / "events" / switch).mkdir(parents=True, exist_ok=True)
            (instance / "events" / switch / "enable").write_text("0\n")
        (instance / "per_cpu/cpu0").mkdir(parents=True)
        (instance / "per_cpu/cpu0/stats").write_text("entries: 0\nnow ts:     2.500000\n")
        (instance / "trace").write_text(text)
        self.instances = self.root / "sys/kernel/tracing/instances"
        self.instances.mkdir(parents=True)
        self.tool("mkdir", MKDIR)
        self.tool("rmdir", RMDIR)

    def logins(self):
        return (self.folder / "log").read_text().count("Accepted ")

    def leftovers(self):
        """Temporary files, trace instances, and processes that work in the device's folders."""
        found = [*self.tmp.iterdir(), *self.home.glob("**/framehouse.*"),
                 *self.root.glob("sys/kernel/tracing/instances/*")]
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink().is_relative_to(self.folder):
                    found.append(process)
            except OSError:
                continue
        return found


class SmallDevice(Device):
    """As an embedded board or a phone: Dropbear, no tools but BusyBox's, and `shell` as sh."""

    def __init__(self, folder, name, public_key, shell):
        self.shell = shell
        super().__init__(folder, name, public_key)

    def configure(self, public_key, settings):
        super().configure(public_key, settings)
        (self.home / ".ssh").mkdir(mode=0o700)
        (self.home / ".ssh/authorized_keys").write_text(public_key)
        subprocess.run(["dropbearconvert", "openssh", "dropbear", self.folder / "host_key",
                        self.folder / "dropbear_key"], check=True, capture_output=True)
        applets = self.folder / "applets"
        applets.mkdir()
        subprocess.run([shutil.which("busybox"), "--install", "-s", applets], check=True)
        (self.bin / "sh").symlink_to(shutil.which(self.shell))
        self.variables["PATH"] = f"{self.bin}:{applets}"

    def server_command(self):
        """Dropbear has no setting for variables, so a forced command passes ours on with them."""
        login = shlex.join(["exec", "env", *map("=".join, self.variables.items()), "sh", "-c"])
        return ["/usr/sbin/dropbear", "-F", "-E", "-p", f"127.0.0.1:{self.port}",
                "-r", self.folder / "dropbear_key", "-P", self.folder / "pid",
                "-c", login + ' "$SSH_ORIGINAL_COMMAND"']

    def logins(self):
        return (self.folder / "log").read_text().count("auth succeeded")


class Relay:
    """The network to a device, which can be cut or can stall, now or after some bytes."""

    def __init__(self, device):
        self.device, self.name = device, device.name
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.address = f"{USER}@127.0.0.1:{self.port}"
        self.carried = 0
        self.stall_after = self.cut_after = float("inf")
        self.closing = False
        self.thread = threading.Thread(target=self.carry)
        self.thread.start()

    def carry(self):
        peers = {}
        with selectors.DefaultSelector() as selector:
            def drop(ends):
                for end in ends:
                    selector.unregister(end)
                    del peers[end]
                    end.close()

            selector.register(self.listener, selectors.EVENT_READ)
            while not self.closing:
                if self.carried >= self.cut_after:
                    self.cut_after = float("inf")
                    drop(list(peers))
                if self.carried >= self.stall_after:
                    time.sleep(0.02)
                    continue
                for key, _ in selector.select(0.02)[:1]:
                    near = key.fileobj
                    if near is self.listener:
                        near = self.listener.accept()[0]
                        far = socket.create_connection(("127.0.0.1", self.device.port))
                        peers.update({near: far, far: near})
                        selector.register(near, selectors.EVENT_READ)
                        selector.register(far, selectors.EVENT_READ)
                    elif not self.pass_on(near, peers[near]):
                        drop([near, peers[near]])
            drop(list(peers))

    def pass_on(self, source, target):
        try:
            data = source.recv(1 << 16)
            target.sendall(data)
        except OSError:
            return False
        self.carried += len(data)
        return bool(data)

    def stop(self):
        self.closing = True
        self.thread.join()
        self.listener.close()


class Lab:
    """A workstation's home folder, and the devices that it knows."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / "workstation"
        (self.home / ".ssh").mkdir(parents=True)
        self.key = self.home / ".ssh/id_ed25519"
        self.public_key = make_key(self.key)
        self.known_hosts = self.home / ".ssh/known_hosts"
        self.started = []

    def know(self, port, device):
        with self.known_hosts.open("a") as file:
            file.write(f"[127.0.0.1]:{port} {device.host_key}")

    def device(self, name, known=True, settings="", shell="dash"):
        """With a shell other than Debian's, it is a small one."""
        if shell == "dash":
            device = Device(self.folder, name, self.public_key, settings)
        else:
            device = SmallDevice(self.folder, name, self.public_key, shell)
        self.started.append(device)
        if known:
            self.know(device.port, device)
        return device

    def relay(self, device):
        relay = Relay(device)
        self.started.append(relay)
        self.know(relay.port, device)
        return relay

    def environment(self, location, **more):
        variables = {**environment(location), "HOME": str(self.home)}
        variables.pop("SSH_AUTH_SOCK", None)
        return {**variables, **more}

    def run(self, warehouse, *words, variables=(), **options):
        return warehouse.run(*words, env=self.environment(warehouse.location, **dict(variables)),
                             **options)

    def collect(self, warehouse, configuration, *words, **options):
        """Gives the result's rows as `rows`."""
        warehouse.write("farm.json", json.dumps(configuration))
        done = self.run(warehouse, "collect", "farm.json", "--format", "json", *words, **options)
        done.rows = json.loads(done.stdout or "null")
        return done

    def start(self, warehouse, configuration, *words, **options):
        warehouse.write("farm.json", json.dumps(configuration))
        return warehouse.start("collect", "farm.json", *words,
                               env=self.environment(warehouse.location), **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for part in reversed(self.started):
            part.stop()


class Display:
    """An X server without a monitor. On a smaller one gfxrecon-replay waits for full screen."""

    def __init__(self):
        reader, writer = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), "-screen", "0", "640x480x24", "-nolisten", "tcp",
             "-noreset"], pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with open(reader) as answer:
            self.number = answer.readline().strip()
        self.variables = {"DISPLAY": f":{self.number}"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.terminate()
        self.server.wait()


@pytest.fixture(name="lab")
def lab_fixture(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture(name="display", scope="session")
def display_fixture():
    with Display() as display:
        yield display


def recorded_trace():
    """For add_tracefs(). What really ran in it is true_jobs()."""
    return gzip.decompress((GUEST / "k6.12-base.ftrace.txt.gz").read_bytes()).decode()


def true_jobs():
    with (GUEST / "k6.12-base.truth.csv").open() as file:
        return list(csv.DictReader(file))


def rendered(fps):
    """A command that prints what a benchmark replay at this rate does."""
    return f"echo Rendered 100 frames in {100 / fps:g} secs, average of {fps} fps"


def farm(*devices, command=None, **settings):
    workloads = [{"name": "job", "command": command}] if command else [str(GEARS)]
    return {"devices": [{"name": device.name, "ssh": device.address} for device in devices],
            "workloads": workloads, **settings}


def local(**settings):
    """As farm(), on this machine and without its sensors."""
    return farm(**{"devices": ["local"], "monitor": False, **settings})
