"""Names, host keys and proxies. OpenSSH's client is the control: both get in, or neither does."""
import subprocess

import pytest

from harness.devices import USER, lab_fixture  # noqa: F401


class Workstation:
    """One SSH configuration and one file of known hosts, for both clients."""

    def __init__(self, warehouse, lab):
        self.warehouse, self.lab = warehouse, lab
        self.config = warehouse.folder / "it's 100% mine"
        self.known_hosts = lab.known_hosts
        self.known_hosts.touch()
        self.configure("")

    def configure(self, text):
        self.config.write_text(f"{text}\nHost *\n User {USER}\n IdentityFile {self.lab.key}\n"
                               f" UserKnownHostsFile {self.known_hosts}\n"
                               " GlobalKnownHostsFile none\n UpdateHostKeys no\n")

    def ssh_gets_in(self, host, *options, variables=()):
        # ssh does not quote this path for the shell of a jump.
        plain = self.config.with_name("ssh_config")
        plain.write_text(self.config.read_text())
        return subprocess.run(["ssh", "-F", plain, "-o", "BatchMode=yes", *options, host, "true"],
                              stdin=subprocess.DEVNULL, capture_output=True,
                              env=self.lab.environment("", **dict(variables))).returncode == 0

    def collect(self, host, *words, via=None, status=0, variables=(), **login):
        device = {"name": "dut", "ssh": {"host": host, **login}, **({"via": via} if via else {})}
        configuration = {"devices": [device], "workloads": [{"name": "job", "command": "true"}]}
        return self.lab.collect(self.warehouse, configuration, "--ssh-config", self.config,
                                "--build", "b1", "--more", 1, *words, status=status,
                                variables=variables).stderr

    def both_get_in(self, host, *options, **login):
        assert self.ssh_gets_in(host, *options)
        self.collect(host, **login)

    def both_are_refused(self, host, *options, **login):
        """Gives framehouse's reason."""
        assert not self.ssh_gets_in(host, *options)
        return self.collect(host, status=4, **login)


@pytest.fixture(name="desk")
def desk_fixture(sqlite, lab):
    return Workstation(sqlite, lab)


def entry(name, device, more=""):
    return f"Host {name}\n HostName 127.0.0.1\n Port {device.port}\n {more}\n"


def filed_name(device):
    return f"[127.0.0.1]:{device.port}"


def test_a_name_of_the_configuration_may_hold_an_underscore(desk, lab):
    eve = lab.device("eve")
    desk.configure(entry("dut_1", eve))
    desk.both_get_in("dut_1")
    (eve.home / "fps.csv").write_text("metric,value\nfps,60\n")
    lab.run(desk.warehouse, "ingest", "--ssh-config", desk.config, "ssh://dut_1/~/fps.csv")
    assert eve.logins() == 3


@pytest.mark.parametrize("name", ["dut_1.lab", "nickname"])
def test_so_may_a_name_that_is_looked_up(desk, lab, name):
    eve = lab.device("eve", known=False)
    hosts = desk.warehouse.write("hosts", "127.0.0.1 dut_1.lab\n")
    resolver = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTS": str(hosts),
                "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
                "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0"}
    desk.configure(f"Host nickname\n HostName dut_1.lab\nHost *\n Port {eve.port}")
    desk.collect(name, "--trust-new-hosts", variables=resolver)
    assert desk.known_hosts.read_text().split() == [f"[dut_1.lab]:{eve.port}",
                                                    *eve.host_key.split()[:2]]
    assert desk.ssh_gets_in(name, variables=resolver)


def test_guests_are_filed_under_their_aliases(desk, lab):
    host = lab.device("host")
    desk.known_hosts.write_text(desk.known_hosts.read_text().rstrip())
    guests = {"Guest_1": lab.device("one", known=False), "guest_2": lab.device("two", known=False)}
    for alias, guest in guests.items():
        desk.configure(entry("penguin", guest))
        desk.collect("penguin", "--trust-new-hosts", via=host.address, host_key_alias=alias)
        assert desk.ssh_gets_in("penguin", "-o", f"HostKeyAlias={alias}")
    assert [line.split()[0] for line in desk.known_hosts.read_text().splitlines()] == [
        filed_name(host), "guest_1", "guest_2"]
    assert "the host key of guest_1 has changed" in desk.both_are_refused(
        "penguin", "-o", "HostKeyAlias=guest_1", host_key_alias="guest_1")

    desk.configure(entry("penguin", guests["guest_2"], "HostKeyAlias guest_2"))
    desk.both_get_in("penguin")


@pytest.mark.parametrize("alias", ["two words", "a,b", "*", "@revoked"])
def test_an_alias_that_would_mean_more_than_a_name_is_refused(desk, lab, alias):
    eve = lab.device("eve", known=False)
    assert "cannot be filed under" in desk.collect(eve.address, "--trust-new-hosts", status=4,
                                                   host_key_alias=alias)
    assert desk.known_hosts.read_text() == ""


@pytest.mark.parametrize("lines", [
    "{name} {key}@revoked {name} {key}", "@revoked *\t{key}{name} {key}", "@revoked * {key}"])
def test_a_revoked_key_is_refused(desk, lab, lines):
    eve = lab.device("eve", known=False)
    desk.configure(entry("eve", eve))
    text = lines.format(name=filed_name(eve), key=eve.host_key)
    desk.known_hosts.write_text(text)
    assert "is revoked at" in desk.both_are_refused("eve")
    assert "is revoked at" in desk.collect("eve", "--trust-new-hosts", status=4)
    assert (eve.logins(), desk.known_hosts.read_text()) == (0, text)


@pytest.mark.parametrize("lines, known", [
    ("@revoked * {other}{name} {key}", True),
    ("@revoked elsewhere {key}{name} {key}", True),
    ("{name} {other}{name} ssh-unheard-of AAAA\n  {name}\t{key}", True),
    ("*,!*127.0.0.1* {key}", False),
    ("# {name} {key}@cert-authority {name} {key}", False)])
def test_the_lines_of_known_hosts(desk, lab, lines, known):
    eve, other = lab.device("eve", known=False), lab.device("other", known=False)
    desk.configure(entry("eve", eve))
    desk.known_hosts.write_text(lines.format(name=filed_name(eve), key=eve.host_key,
                                             other=other.host_key))
    if known:
        desk.both_get_in("eve")
    else:
        assert "is not known" in desk.both_are_refused("eve")


def test_the_advice_for_a_changed_key_works_on_a_hashed_file(desk, lab):
    eve = lab.device("eve", known=False)
    lab.know(eve.port, lab.device("other", known=False))
    subprocess.run(["ssh-keygen", "-H", "-f", desk.known_hosts], check=True, capture_output=True)
    desk.configure(entry("eve", eve))
    [line] = [line for line in desk.both_are_refused("eve").splitlines() if "has changed" in line]
    subprocess.run(line.split("the old one with ")[1], shell=True, check=True, capture_output=True)
    desk.collect("eve", "--trust-new-hosts")
    desk.both_get_in("eve")


@pytest.mark.parametrize("kind", ["ecdsa", "rsa"])
@pytest.mark.parametrize("alias", [None, "guest"])
def test_a_host_is_asked_for_the_kind_of_key_that_is_known(desk, lab, kind, alias):
    second = lab.folder / "second_key"
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-f", second], check=True)
    eve = lab.device("eve", known=False, settings=f"HostKey {second}")
    desk.configure(entry("eve", eve))
    desk.known_hosts.write_text(
        f"{alias or filed_name(eve)} {second.with_suffix('.pub').read_text()}")
    if alias:
        desk.both_get_in("eve", "-o", f"HostKeyAlias={alias}", host_key_alias=alias)
    else:
        desk.both_get_in("eve")


def test_a_jump_host_comes_from_the_same_configuration(desk, lab):
    eve, gate = lab.device("eve"), lab.device("gate")
    desk.configure(entry("eve", eve, "ProxyJump gate_1") + entry("gate_1", gate))
    desk.both_get_in("eve")
    assert (eve.logins(), gate.logins()) == (2, 2)

    gate.stop()
    assert "Connection refused" in desk.both_are_refused("eve")
    for keyword in "ProxyJump", "ProxyCommand":
        desk.configure(entry("eve", eve, f"{keyword} none") + "Host *\n ProxyJump " + gate.address)
        desk.both_get_in("eve")


def test_jumps_are_made_in_order_and_their_keys_are_checked(desk, lab):
    eve = lab.device("eve", known=False)
    inner = lab.device("inner", known=False, settings=f"PermitOpen 127.0.0.1:{eve.port}")
    outer = lab.device("outer", known=False, settings=f"PermitOpen 127.0.0.1:{inner.port}")
    desk.configure(entry("eve", eve, f"ProxyJump ssh://{outer.address},{inner.address}"))
    assert "Host key verification failed" in desk.collect("eve", status=4)

    elsewhere = desk.warehouse.folder / "our 100% hosts"
    desk.collect("eve", "--known-hosts", elsewhere, "--trust-new-hosts")
    assert desk.known_hosts.read_text() == ""
    desk.known_hosts.write_text(elsewhere.read_text())
    desk.both_get_in("eve")
    assert [device.logins() for device in (outer, inner, eve)] == [3, 3, 3]


def test_a_proxy_command_gets_its_tokens(desk, lab):
    eve, gate = lab.device("eve"), lab.device("gate")
    said = lab.folder / "said"
    proxy = desk.warehouse.write("proxy", f"""echo "$@" >>{said}
        exec ssh -F {desk.warehouse.folder}/ssh_config -W "$1" gate""")
    desk.configure(entry("dut_1", eve, f"ProxyCommand sh {proxy} %h:%p %r %n 100%%")
                   + entry("gate", gate))
    desk.both_get_in("dut_1")
    assert said.read_text() == f"127.0.0.1:{eve.port} {USER} dut_1 100%\n" * 2
    assert "cannot be written into" in desk.collect("dut_1", user="a*", status=4)


def test_the_configurations_algorithms_count(desk, lab):
    eve = lab.device("eve", settings="KexAlgorithms diffie-hellman-group14-sha1")
    desk.configure(entry("eve", eve))
    assert "no match for method kex" in desk.both_are_refused("eve")
    desk.configure(entry("eve", eve, "KexAlgorithms +diffie-hellman-group14-sha1"))
    desk.both_get_in("eve")


def test_a_fault_in_the_configuration_is_named(desk, lab):
    eve = lab.device("eve")
    desk.configure(entry("eve", eve, "Colour blue"))
    assert "line 4: Bad configuration option: colour" in desk.both_are_refused("eve")
    desk.config.unlink()
    assert "No such file" in desk.collect("eve", status=4)
