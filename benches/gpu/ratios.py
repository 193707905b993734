#!/usr/bin/env python3
"""Times the lessons that have a tuned stage, and CUB and PyTorch on the same work, and prints the ratios.

Needs an NVIDIA GPU with about 12 GiB of memory, nvcc on the PATH, and PyTorch with CUDA.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
RECORD_SCHEMA = 1

Json = dict[str, Any]


class Rival(NamedTuple):
    library: str
    call: str
    target: float  # how many times as fast the tuned stage means to be


RIVALS = {
    "histogram": Rival("CUB", "DeviceHistogram::HistogramEven", 2),
    "max": Rival("CUB", "DeviceReduce::Max", 0.97),
    "reduce": Rival("CUB", "DeviceReduce::Sum", 0.97),
    "kmeans": Rival("PyTorch", "addmm, argmin, one-hot product", 25),
    "unroll": Rival("PyTorch", "addmm, argmin", 1.4),
    "silhouette": Rival("PyTorch", "cdist, one-hot product", 6),
}


def output_of(*command: str | Path) -> str:
    ended = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    if ended.returncode != 0:
        raise SystemExit(f"{ended.stdout}`{' '.join(map(str, command))}` failed, so nothing was recorded")
    return ended.stdout


def time_rival(lesson: str, params: dict[str, int], cub: Path) -> Json:
    """The record's baseline for a lesson, at the size that its stages were timed at."""
    rival = RIVALS[lesson]
    if rival.library == "CUB":
        if not cub.exists():
            output_of("nvcc", "-std=c++17", "-O2", "-arch=native", "-o", cub, HERE / "cub.cu")
        timed = output_of(cub, lesson, str(params["n"]), str(params.get("bins", 256)))
    else:
        timed = output_of(sys.executable, HERE / "pytorch.py", lesson, json.dumps(params))
    return {"lesson": lesson, **rival._asdict(), **json.loads(timed)}


def show(bench: Json, baseline: Json) -> None:
    size = ", ".join(f"{name} = {value}" for name, value in bench["params"].items())
    print(f"\n{bench['lesson']} ({size}) on {bench['gpu']['card']}")
    library = f"{baseline['library']} {baseline['version']}"
    print(f"  {library:<22}{baseline['median_ms']:>10.3f} ms  {baseline['call']}")
    for result in bench["results"]:
        if result["verdict"] != "correct":  # a wrong answer's speed is no achievement
            continue
        ratio = baseline["median_ms"] / result["median_ms"]
        outcome = "reached" if ratio >= baseline["target"] else "MISSED"
        note = f"  target {baseline['target']}x: {outcome}" if result["stage"] == "tuned" else ""
        print(f"  {result['stage']:<22}{result['median_ms']:>10.3f} ms  {ratio:.3g}x its speed{note}", flush=True)


def read_record(file: Path, lessons: list[str]) -> Json:
    try:
        record: Json = json.loads(file.read_text(encoding="utf-8-sig"))
        recorded = {entry["lesson"] for entry in record["lessons"] if "bench" in entry}
        if record["schema"] != RECORD_SCHEMA or not recorded.issuperset(lessons):
            raise ValueError(f"it is not a record of schema {RECORD_SCHEMA} with times for {', '.join(lessons)}")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"cannot add to {file}: {error}\nMake it first with `warplings record {file}`.") from error
    return record


def add_to_record(record: Json, bench: Json, baseline: Json) -> None:
    """Puts in both sides of a ratio, so that they are from one sitting."""
    lesson = bench["lesson"]
    recorded = next(entry["bench"] for entry in record["lessons"] if entry["lesson"] == lesson)
    if (record["gpu"], recorded["params"]) != (bench["gpu"], bench["params"]):
        raise SystemExit(f"the record of {lesson} is from another GPU or size; run `warplings record` again")
    fresh = {result["stage"]: result for result in bench["results"]}
    recorded["results"] = list(({result["stage"]: result for result in recorded["results"]} | fresh).values())
    record["baselines"] = [kept for kept in record.get("baselines", []) if kept["lesson"] != lesson] + [baseline]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplings", metavar="PROGRAM", help="a build with the cuda feature; by default, cargo's")
    parser.add_argument("--record", metavar="FILE.json", type=Path, help="add the times to this `warplings record`")
    parser.add_argument("--lesson", action="append", choices=RIVALS, help="time only this one; may be repeated")
    parser.add_argument("--tuned-only", action="store_true", help="do not time the other stages")
    args = parser.parse_args()
    cargo = ["cargo", "run", "--release", "--features=cuda", f"--manifest-path={CHECKOUT / 'Cargo.toml'}", "--"]
    command = [*([args.warplings] if args.warplings else cargo), f"--course={CHECKOUT}", "bench", "--format=json"]
    command += ["--stage=tuned"] if args.tuned_only else []
    lessons = args.lesson or list(RIVALS)
    record = read_record(args.record, lessons) if args.record else None

    with tempfile.TemporaryDirectory() as folder:
        for lesson in lessons:
            bench = json.loads(output_of(*command, lesson))
            baseline = time_rival(lesson, bench["params"], Path(folder, "cub"))
            show(bench, baseline)
            if record:
                add_to_record(record, bench, baseline)
    if record:
        draft = args.record.with_name(args.record.name + ".new")
        draft.write_text(json.dumps(record, indent=2) + "\n")
        draft.replace(args.record)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        raise SystemExit(f"{error}\nSee what this needs with --help.") from error
