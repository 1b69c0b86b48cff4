"""Run the benchmarks: `python benchmarks [NAME [CASE ...]]`. docs/benchmarks.md describes each."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted({path.stem for path in HERE.glob("*.py")} - {"__main__", "harness"})
SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # idle BLAS threads spin, which would count as processor time
    "MPLBACKEND": "agg",
    "PYTHONUNBUFFERED": "1",
    "PYTHONPATH": os.pathsep.join(map(str, [HERE.parent, HERE.parent / "tests"])),
}

names, cases = sys.argv[1:2] or NAMES, sys.argv[2:]
if names[0] not in NAMES:
    sys.exit(f"There is no benchmark {names[0]!r}. Choose from {', '.join(NAMES)}.")
failed = []
for name in names:
    print(f"\n== {name} (load average {os.getloadavg()[0]:.1f})", flush=True)
    if subprocess.call([sys.executable, HERE / f"{name}.py", *cases], env=os.environ | SETTINGS):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
