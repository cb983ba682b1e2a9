"""Headless Firefox. Debian 12 has no geckodriver, so this speaks Firefox's own Marionette."""
import json
import socket
import subprocess

from harness import wait_until

# Without names, its background services reach nothing. To connect beyond loopback would end it.
PREFERENCES = {"marionette.port": 0, "network.proxy.type": 0, "network.dns.disabled": True}


class Firefox:
    def __init__(self, profile):
        profile.mkdir()
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in PREFERENCES.items()))
        self.port_file = profile / "MarionetteActivePort"
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={"HOME": str(profile), "PATH": "/usr/bin", "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def __enter__(self):
        try:
            wait_until(lambda: self.port_file.exists() and self.port_file.read_text())
            self.connection = socket.create_connection(
                ("127.0.0.1", int(self.port_file.read_text())), timeout=120)
            self.stream = self.connection.makefile("rb")
            self.receive()
            self.ask("NewSession")
            self.ask("SetTimeouts", implicit=60_000)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, "WebDriver:" + command, parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert not error, error
        return result and result.get("value")

    def find(self, xpath):
        """Waits for it to appear."""
        [reference] = self.ask("FindElement", using="xpath", value=xpath).values()
        return reference

    def click(self, xpath):
        self.ask("ElementClick", id=self.find(xpath))

    def text(self, xpath):
        return self.ask("GetElementText", id=self.find(xpath))
