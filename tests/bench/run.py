"""Runs the benchmarks named, or all: each bench_NAME.py has run(folder), given an empty one."""
import importlib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
if not set(sys.argv[1:]) <= set(known):
    sys.exit(f"the benchmarks are: {' '.join(known)}")
for name in sys.argv[1:] or known:
    benchmark = importlib.import_module("bench_" + name)
    print(f"{name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory(prefix="framehouse-bench-") as folder:
        benchmark.run(Path(folder))
