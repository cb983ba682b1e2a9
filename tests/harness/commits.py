"""A driver's history, to be deployed commit by commit: for real replays, and for simulated ones."""
import json
import shlex
import sys

from . import ROOT

COMMITS = [f"c{number:02}" for number in range(1, 33)]


def slower(function, percent):
    return f"{function}:*:{percent / 100}:0-1000000"


class SlowedDriver:
    """`deploy` installs a commit's variables, and the glretrace of the configuration reads them."""

    def __init__(self, recorder, folder):
        self.folder = folder / "driver"
        (self.folder / "commits").mkdir(parents=True)
        self.variables = {name: recorder.variables[name] for name in ["DISPLAY", "LP_NUM_THREADS"]}
        self.glretrace = self.folder / "glretrace"
        self.glretrace.write_text(f'#!/bin/sh\n. {self.folder}/installed\n'
                                  f'LD_PRELOAD={recorder.shim} exec glretrace "$@"\n')
        self.glretrace.chmod(0o755)
        self.list = self.folder / "commits.txt"
        self.list.write_text("\n".join(COMMITS) + "\n")

    def commit(self, name, **variables):
        (self.folder / "commits" / name).write_text(
            "".join(f"export {key}={shlex.quote(value)}\n" for key, value in variables.items()))

    def change_at(self, first_bad, **variables):
        for name in COMMITS:
            self.commit(name, **(variables if name >= first_bad else {}))

    def configuration(self, trace, ssh="local", **settings):
        return json.dumps({
            "devices": [{"name": "lab", "ssh": ssh}], "workloads": [str(trace)], "measure": "cpu",
            "glretrace": str(self.glretrace), "environment": self.variables, "monitor": False,
            "deploy": f'cd {self.folder} && cp "commits/$FRAMEHOUSE_BUILD" installed', **settings})


REPLAYER = """
import json, sys
sys.path.insert(0, {harness!r})
from simulated import profile
build = open("installed").read().strip()
commit = json.load(open("commits.json")).get(build, {{}})
with open("replays", "a+") as log:
    print(build, sys.argv[1], file=log)
    log.seek(0)
    made = log.readlines()
if commit.get("crashes"):
    sys.exit("Segmentation fault")
turn = str(made.count(made[-1]))
factors = {{**commit.get(sys.argv[1], commit), **commit.get("only_in_run", {{}}).get(turn, {{}})}}
print(profile(len(made), lambda function, program, frame: factors.get(function, 1),
              factors.get("all", 1), run_noise=0.05), end="")
"""

DEPLOY = """echo "$FRAMEHOUSE_BUILD" >>deploys
if grep -qxF "$FRAMEHOUSE_BUILD" unbuildable; then echo "it does not compile" >&2; exit 125; fi
echo "$FRAMEHOUSE_BUILD" >installed"""


class SimulatedDriver:
    """Writes farm.json. A commit says how many times as long its functions take, or "all" do.

    It may say so for one workload under that name, or under "only_in_run" and a number from 1.
    """

    def __init__(self, warehouse, workloads=("game",), **settings):
        self.warehouse, self.commits = warehouse, {}
        warehouse.write("replayer.py", REPLAYER.format(harness=str(ROOT / "tests/harness")))
        warehouse.write("commits.txt", "\n".join(COMMITS) + "\n")
        for name in ["unbuildable", "replays", "deploys"]:
            warehouse.write(name, "")
        self.change([])
        warehouse.write("farm.json", json.dumps({
            "devices": ["local"], "monitor": False, "deploy": DEPLOY, "workloads": [
                {"name": name,
                 "command": f"cd {warehouse.folder} && {sys.executable} -S replayer.py {name}"}
                for name in workloads], **settings}))

    def change(self, commits, **changes):
        for name in commits:
            self.commits.setdefault(name, {}).update(changes)
        self.warehouse.write("commits.json", json.dumps(self.commits))

    def change_from(self, first, **changes):
        self.change(COMMITS[COMMITS.index(first):], **changes)

    def replays(self):
        """Each one's build and workload."""
        return [tuple(line.split()) for line in
                (self.warehouse.folder / "replays").read_text().splitlines()]
