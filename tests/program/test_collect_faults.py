"""Logging in to devices, and what happens when they, the network or the user break off."""
import os
import signal
import subprocess

import pytest

from harness import CAPTURES, wait_until
from harness.devices import PASSWORD, USER, farm, lab_fixture, make_key, rendered  # noqa: F401

LINGER = "timeout 500 sleep 500 & touch started; sleep 500"


def runs(warehouse):
    return sorted(warehouse.sql("SELECT device, status FROM runs"))


def test_host_keys_are_checked(sqlite, lab):
    eve = lab.device("eve", known=False)
    (lab.home / ".ssh/config").write_text("StrictHostKeyChecking no\n")
    configuration = farm(eve, command="true")
    assert "--trust-new-hosts" in lab.collect(sqlite, configuration, status=4).stderr
    assert eve.logins() == 0

    lab.collect(sqlite, configuration, "--known-hosts", "hosts", "--trust-new-hosts")
    assert eve.host_key.split()[1] in (sqlite.folder / "hosts").read_text()
    lab.collect(sqlite, configuration, "--known-hosts", "hosts", "--more", 1)
    assert not lab.known_hosts.exists()

    lab.know(eve.port, lab.device("other", known=False))
    done = lab.collect(sqlite, configuration, "--trust-new-hosts", "--more", 1, status=4)
    assert "has changed" in done.stderr and eve.logins() == 2

    lab.known_hosts.write_text(f"eve-guest {eve.host_key}")
    configuration["devices"][0]["ssh"] = {"host": eve.address, "host_key_alias": "eve-guest"}
    lab.collect(sqlite, configuration, "--more", 1)


def test_a_password_works_and_is_never_kept_or_shown(sqlite, lab):
    eve = lab.device("eve", settings="PubkeyAuthentication no")
    configuration = farm(eve, command=rendered(50))
    said = []
    for login, status in [({"password": PASSWORD}, 0), ({"password_env": "SECRET"}, 0),
                          ({"password": PASSWORD + "s"}, 4)]:
        configuration["devices"][0]["ssh"] = {"host": eve.address, **login}
        said += [lab.collect(sqlite, configuration, *words, status=expected,
                             variables={"SECRET": PASSWORD})
                 for words, expected in [(["--dry-run"], 0), (["--more", 1], status)]]
    assert "nor the password" in said[-1].stderr and eve.logins() == 2
    assert not any("sesame" in done.stdout + done.stderr for done in said)
    assert not any(b"sesame" in file.read_bytes() for file in sqlite.folder.glob("warehouse.db*"))


def test_a_key_comes_from_the_configuration_the_ssh_config_or_the_agent(sqlite, lab):
    eve = lab.device("eve")
    key = lab.key.rename(lab.folder / "moved")
    make_key(lab.key)
    configuration = farm(eve, command="true")
    assert "accepted no key" in lab.collect(sqlite, configuration, status=4).stderr

    socket = lab.folder / "agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until(socket.exists)
            subprocess.run(["ssh-add", "-q", key], env={"SSH_AUTH_SOCK": socket}, check=True)
            lab.collect(sqlite, configuration, variables={"SSH_AUTH_SOCK": str(socket)})
        finally:
            agent.terminate()

    configuration["devices"][0]["ssh"] = {"host": eve.address, "key": "moved"}
    lab.collect(sqlite, configuration, "--more", 1)
    (lab.home / ".ssh/config").write_text(
        f"Host localhost\n HostName 127.0.0.1\n Port {eve.port}\n User {USER}\n"
        f" IdentityFile {key}\n")
    configuration["devices"][0]["ssh"] = "localhost"
    lab.collect(sqlite, configuration, "--more", 1)
    assert eve.logins() == 3


def test_an_unreachable_device_costs_only_its_own_runs(warehouse, lab):
    eve, kevin = lab.device("eve"), lab.device("kevin")
    configuration = farm(eve, kevin, command=rendered(50), repetitions=2)
    kevin.stop()
    done = lab.collect(warehouse, configuration, "--build", "b1", status=4)
    assert "kevin: cannot reach 127.0.0.1" in done.stderr
    assert [(row["device"], row["runs"]) for row in done.rows] == [("eve", 2), ("kevin", 0)]

    kevin.start()
    lab.collect(warehouse, configuration, "--build", "b1")
    assert runs(warehouse) == [("eve", "complete")] * 2 + [("kevin", "complete")] * 2


def test_a_failed_replay_is_stored_with_its_output_and_run_again(warehouse, lab):
    eve = lab.device("eve")
    command = f"[ -e mended ] || {{ echo so far; echo GPU hang >&2; exit 3; }}; {rendered(50)}"
    configuration = farm(eve, command=command, repetitions=2)
    done = lab.collect(warehouse, configuration, "--build", "b1", status=4)
    assert "run 2 failed: exit status 3: GPU hang" in done.stderr
    assert warehouse.sql("SELECT code, detail FROM diagnostics WHERE run_id = 1 ORDER BY 1") == [
        ("replay_stderr", "GPU hang\n"), ("replay_stdout", "so far\n")]

    (eve.home / "mended").touch()
    lab.collect(warehouse, configuration, "--build", "b1")
    assert runs(warehouse) == [("eve", "complete")] * 2 + [("eve", "failed")] * 2


@pytest.mark.parametrize("script, problem", [
    ("echo '# call no gpu_start gpu_dura cpu_start cpu_dura pixels program name'", "cut off"),
    ("true", "its output is empty"),
    ("echo Rendered 0 frames in 0.1 secs, average of 0 fps", "rendered no frames"),
    ("kill -KILL $$", "exit status 137")])
def test_a_replay_without_a_result_has_failed(sqlite, lab, script, problem):
    eve = lab.device("eve")
    eve.tool("glretrace", script)
    assert problem in lab.collect(sqlite, farm(eve, measure="cpu"), status=4).stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [("cpu", "failed")]


def test_a_replay_of_no_frames_has_failed_when_it_is_ingested_too(sqlite):
    done = sqlite.run("ingest", CAPTURES / "glretrace/modes/benchmark_no_frames.txt")
    assert "failed: the replay rendered no frames" in done.stderr
    assert sqlite.sql("SELECT status, counted FROM runs") == [("failed", 0)]


@pytest.mark.parametrize("redirection, code", [("", "replay_stdout"), (">&2", "replay_stderr")])
def test_output_that_is_not_understood_is_kept_with_a_warning(sqlite, lab, redirection, code):
    eve = lab.device("eve")
    command = f"echo Could not open the display {redirection}"
    done = lab.collect(sqlite, farm(eve, command=command, repetitions=2), "--build", "b1")
    [warning] = [line for line in done.stderr.splitlines() if line.startswith("warning")]
    assert "in no known format" in warning and "`framehouse show 1`" in warning
    assert sqlite.sql("SELECT run_id, code, detail FROM diagnostics ORDER BY 1") == [
        (run, code, "Could not open the display\n") for run in [1, 2]]
    assert "Could not open the display" in sqlite.run("show", 1).stdout.partition(code)[2]

    for quiet in ["echo chatter >/dev/null", f"{command}; {rendered(50)}"]:
        done = lab.collect(sqlite, farm(eve, command=quiet), "--build", "b1")
        assert "no known format" not in done.stderr


def test_a_workload_that_hangs_is_ended(sqlite, lab):
    eve = lab.device("eve")
    done = lab.collect(sqlite, farm(eve, command=LINGER, timeout=1), status=4)
    assert "its timeout of 1 s" in done.stderr
    assert (runs(sqlite), eve.leftovers()) == ([("eve", "failed")], [])


def test_a_quiet_workload_is_not_taken_for_a_hang(sqlite, lab):
    lab.collect(sqlite, farm(lab.device("eve"), command="sleep 4"), "--patience", 3)
    assert runs(sqlite) == [("eve", "complete")]


def test_a_dropped_connection_costs_one_replay(sqlite, lab):
    eve = lab.device("eve")
    network = lab.relay(eve)
    configuration = farm(network, command=f"[ -e started ] || {{ {LINGER}; }}", repetitions=2)
    with lab.start(sqlite, configuration) as process:
        wait_until((eve.home / "started").exists)
        network.cut_after = 0
        assert "run 1 failed: the connection was lost" in process.communicate()[1]
    assert (process.returncode, runs(sqlite)) == (4, [("eve", "complete"), ("eve", "failed")])
    wait_until(lambda: not eve.leftovers())


def test_a_connection_that_drops_between_replays_costs_none(sqlite, lab):
    network = lab.relay(lab.device("eve"))
    with lab.start(sqlite, farm(network, command="true", repetitions=2, pause=2),
                   "--build", "b1") as process:
        assert "run 1" in process.stderr.readline()
        network.cut_after = 0
        process.communicate()
    assert (process.returncode, runs(sqlite)) == (0, [("eve", "complete")] * 2)


@pytest.mark.parametrize("carried, settings, message, failed", [
    (0, {"command": "true"}, "cannot reach", []),
    (2_000_000, {"command": "head -c 9000000 /dev/zero"}, "a download stopped after", ["kevin"]),
    (2_000_000, {"workloads": [{"trace": "big.trace", "command": "true"}]}, "for 3 s", []),
], ids=["login", "download", "upload"])
def test_a_stalled_network_meets_a_deadline(sqlite, lab, carried, settings, message, failed):
    eve, kevin = lab.device("eve"), lab.device("kevin")
    network = lab.relay(kevin)
    network.stall_after = carried
    sqlite.write("big.trace", os.urandom(9_000_000))
    done = lab.collect(sqlite, farm(eve, network, **settings), "--patience", 3, status=4)
    assert message in done.stderr
    assert runs(sqlite) == [("eve", "complete")] + [(name, "failed") for name in failed]
    network.stop()
    wait_until(lambda: not kevin.leftovers())
    assert list(kevin.home.glob(".cache/framehouse/*")) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_behind_when_the_user_breaks_off(sqlite, lab, how):
    guest, host = lab.device("guest"), lab.device("host")
    host.add_tracefs(["gpu_scheduler/drm_run_job"])
    guest.tool("glretrace", LINGER)
    configuration = farm(guest, kernel=True, keep_traces=False)
    configuration["devices"][0]["via"] = host.address
    with lab.start(sqlite, configuration) as process:
        wait_until((guest.home / "started").exists)
        assert guest.leftovers() and list(host.instances.iterdir())
        process.send_signal(how)
        errors = process.communicate()[1]
    if how == signal.SIGINT:
        assert process.returncode == 4 and "interrupted" in errors
        assert list(host.instances.iterdir()) == list(guest.tmp.iterdir()) == []
    wait_until(lambda: not guest.leftovers() and not host.leftovers())
    assert runs(sqlite) == list(guest.home.glob(".cache/framehouse/*")) == []
