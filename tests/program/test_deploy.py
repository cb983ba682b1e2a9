"""Builds that are not folders: `deploy`, and builds that are only an environment."""
import json
import shutil
import subprocess

from harness import ROOT
from harness.devices import farm, lab_fixture, local, rendered  # noqa: F401


def test_names_reach_it_only_through_the_environment(sqlite, lab):
    build, device = "a'b; touch hit $(touch hit)", "e\"ve `touch hit`"
    sqlite.write("lab/farm.json", json.dumps(local(
        command=rendered(50), devices=[{"name": device, "ssh": "local"}], repetitions=3,
        environment={"FOR_DEVICE": 1},
        deploy='printf "%s\\n" "$FRAMEHOUSE_BUILD" "$FRAMEHOUSE_DEVICE" "$FOR_DEVICE" >>deploys')))
    for _ in range(2):
        lab.run(sqlite, "collect", "lab/farm.json", "--build", build)
    assert (sqlite.folder / "lab/deploys").read_text() == f"{build}\n{device}\n\n"
    assert not list(sqlite.folder.rglob("hit"))
    assert sqlite.sql("SELECT build, status FROM runs") == [(build, "complete")] * 3


def test_each_replay_runs_on_its_own_build(sqlite, lab):
    eve, kevin = lab.device("eve"), lab.device("kevin")
    configuration = farm(
        eve, kevin, command="cat rate", repetitions=2, builds=[{"name": "50"}, {"name": "25"}],
        deploy=f'echo "Rendered 100 frames in $((100 / FRAMEHOUSE_BUILD)) secs, average of '
               f'$FRAMEHOUSE_BUILD fps" >{lab.folder}/"$FRAMEHOUSE_DEVICE"/home/rate')
    done = lab.collect(sqlite, configuration)
    assert [(row["build"], row["runs"], row["fps"]) for row in done.rows] == [
        ("50", 2, 50), ("50", 2, 50), ("25", 2, 25), ("25", 2, 25)]
    assert eve.logins() == 1


def test_a_failure_keeps_its_output_and_costs_only_that_build(warehouse, lab):
    done = lab.collect(warehouse, local(
        command=rendered(50), repetitions=2,
        builds=[{"name": name} for name in ["broken", "skipped", "fine"]],
        deploy="""case $FRAMEHOUSE_BUILD in
            broken) echo compiling; echo "nir.c:7: error" >&2; exit 2 ;;
            skipped) exit 125 ;;
        esac"""), status=4)
    assert "broken could not be deployed: exit status 2: nir.c:7: error" in done.stderr
    assert "warning: local: skipped is skipped" in done.stderr
    assert warehouse.sql("SELECT build, status, excluded FROM runs ORDER BY id") == [
        ("broken", "failed", 0), ("skipped", "failed", 1), *[("fine", "complete", 0)] * 2]
    shown = warehouse.run("show", 1).stdout
    assert "compiling" in shown and "nir.c:7: error" in shown


def test_a_skipped_build_is_no_failure(sqlite, lab):
    done = lab.collect(sqlite, local(deploy="exit 125"), "--build", "b1")
    assert [(row["runs"], row["failed"]) for row in done.rows] == [(0, 0)]


def test_it_is_ended_at_its_timeout(sqlite, lab):
    done = lab.collect(sqlite, local(deploy="echo started; sleep 600", deploy_timeout="2s"),
                       "--build", "b1", status=4)
    assert "ended after its timeout of 2 s" in done.stderr
    assert "started" in sqlite.run("show", 1).stdout


def test_a_device_may_restart_into_its_build(sqlite, lab):
    eve = lab.device("eve")
    release = eve.write("etc/os-release", "")
    # A server's children are its connections.
    configuration = farm(
        eve, command=rendered(50), builds=[{"name": "old"}, {"name": "new"}],
        deploy=f'echo "PRETTY_NAME=$FRAMEHOUSE_BUILD" >{release}; pkill -P {eve.server.pid}; :')
    lab.collect(sqlite, configuration)
    assert sqlite.sql("SELECT build, status, value FROM runs JOIN tags ON run_id = id "
                      "WHERE key = 'os' ORDER BY id") == [
        ("old", "complete", "old"), ("new", "complete", "new")]
    assert eve.logins() == 2


def test_a_build_may_be_only_an_environment(sqlite, lab):
    done = lab.collect(sqlite, local(
        command='printf "metric,value\\nscore,$TENS$ONES\\n"',
        variants=[{"name": "plain", "environment": {"TENS": 1, "ONES": 0}}],
        builds=[{"name": f"b{ones}", "environment": {"ONES": ones}} for ones in [1, 2]]))
    assert sqlite.sql("SELECT build, value FROM runs JOIN measurements ON run_id = id "
                      "WHERE metric = 'score' ORDER BY id") == [("b1", 11), ("b2", 12)]
    assert "warning" not in done.stderr

    done = lab.collect(sqlite, local(builds=[{"name": "b3"}]), status=3)
    assert "builds[0].folder: a build needs a folder, an environment" in done.stderr


def test_the_example_builds_each_commit_once(sqlite, lab):
    """With a project that builds in a second in place of Mesa, and real git, meson and rsync."""
    source = sqlite.folder / "mesa"
    sqlite.write("mesa/meson.build", "project('mesa', 'c')\n"
                                     "shared_library('driver', 'driver.c', install: true)\n")
    git = ["git", "-C", source, "-c", "user.name=lab", "-c", "user.email=lab@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    commits = []
    for text in ['char rate[] = "rate=50";', "it does not compile", 'char rate[] = "rate=25";']:
        sqlite.write("mesa/driver.c", text + "\n")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "change"], check=True)
        commits.append(subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip())
    shutil.copy(ROOT / "configs/deploy-mesa", sqlite.folder)
    installed = sqlite.folder / "installed"
    variables = {"MESA_SOURCE": str(source), "MESA_CACHE": str(sqlite.folder / "cache"),
                 "MESA_OPTIONS": "", "MESA_PREFIX": str(installed)}
    configuration = local(
        deploy="./deploy-mesa", repetitions=2, builds=[{"name": name} for name in commits],
        driver_folder=str(installed), command=(
            'echo metric,value; grep -aoh "rate=[0-9]*" "${LD_LIBRARY_PATH%%:*}/libdriver.so" | '
            'sed s/rate=/score,/'))
    done = lab.collect(sqlite, configuration, variables=variables)

    assert f"{commits[1]} is skipped" in done.stderr
    assert sqlite.sql("SELECT build, value FROM runs JOIN measurements ON run_id = id "
                      "WHERE metric = 'score' ORDER BY id") == [
        (commits[0], 50), (commits[2], 25), (commits[2], 25), (commits[0], 50)]
    shutil.rmtree(sqlite.folder / "cache/build")
    lab.collect(sqlite, configuration, "--build", commits[0], "--more", 1, variables=variables)
    assert not (sqlite.folder / "cache/build").exists()
