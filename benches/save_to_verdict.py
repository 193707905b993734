#!/usr/bin/env python3
"""Times `warplings watch` from the save of a file to its verdict, for each lesson's starter and solution.

Every save has a comment of its own, so none is served from the cache of builds.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
STAGES = ("buggy", "fixed")


def seconds_to_verdict(warplings: Path, exercise: Path, source: Path) -> float:
    """Starts `watch` on the starter, saves `source` over it, and waits for that verdict."""
    exercise.write_text((source.parent / "buggy.cu").read_text())
    command = [str(warplings), "watch", exercise.stem]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=exercise.parent, stdin=pipe, stdout=pipe, text=True) as watch:

        def await_verdict() -> None:
            if not any(line.startswith(f"{exercise.name}: ") for line in watch.stdout or ()):
                raise SystemExit(f"`watch` gave no verdict on {source}")

        await_verdict()
        start = time.perf_counter()
        exercise.write_text(f"{source.read_text()}// {uuid.uuid4()}\n")
        await_verdict()
        seconds = time.perf_counter() - start
        watch.terminate()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="default: all")
    parser.add_argument("--warplings", type=Path, default=KERNELS.parent / "target/debug/warplings")
    args = parser.parse_args()
    warplings = args.warplings.resolve()

    times: list[float] = []
    print(f"{'lesson':12}" + "".join(f"{stage:>9}" for stage in STAGES))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([warplings, "init", folder], check=True, stdout=subprocess.DEVNULL)
        for name in args.lessons or sorted(file.stem for file in Path(folder).glob("*.cu")):
            exercise = Path(folder, f"{name}.cu")
            row = [seconds_to_verdict(warplings, exercise, KERNELS / name / f"{stage}.cu") for stage in STAGES]
            print(f"{name:12}" + "".join(f"{seconds:7.2f} s" for seconds in row), flush=True)
            times += row
    print(f"\nmedian {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
