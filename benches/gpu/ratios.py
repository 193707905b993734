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
    target: float = 0  # how many times as fast our fastest stage means to be, if there is a target
    way: str = "eager"  # as pytorch.py names it


RIVALS = {
    "histogram": [Rival("CUB", "DeviceHistogram::HistogramEven", 2)],
    "max": [Rival("CUB", "DeviceReduce::Max", 0.97)],
    "reduce": [Rival("CUB", "DeviceReduce::Sum", 0.97)],
    "kmeans": [
        Rival("PyTorch", "addmm, argmin, one-hot product", 50),
        Rival("torch.compile", "the same", way="compile"),
    ],
    "unroll": [Rival("PyTorch", "addmm, argmin"), Rival("torch.compile, TF32", "the same", 2, "compile+tf32")],
    "silhouette": [
        Rival("PyTorch", "cdist, one-hot product"),
        Rival("torch.compile", "the same", 8, "compile"),
        Rival("torch.compile, TF32", "the same", way="compile+tf32"),
    ],
    "gemm": [
        Rival("cuBLAS in PyTorch", "mm, in fp32", 0.95),
        Rival("cuBLAS in PyTorch, TF32", "mm, on tensor cores", way="tf32"),
    ],
    "prefetch": [Rival("cuBLAS in PyTorch", "mv")],
    "softmax": [Rival("PyTorch", "softmax", 1.8), Rival("torch.compile", "the same", way="compile")],
    "layernorm": [Rival("PyTorch", "layer_norm", 1.4), Rival("torch.compile", "the same", way="compile")],
    "tensor": [
        Rival("cuBLAS in PyTorch", "mm, writing floats as we do"),
        Rival("cuBLAS in PyTorch, fp16", "mm, writing halves", 0.55, "half"),
    ],
    "attention": [
        Rival("PyTorch", "scaled_dot_product_attention, flash back end", 0.9),
        Rival("cuDNN in PyTorch", "the same, cuDNN back end", way="cudnn"),
    ],
}
# The fastest stage, where it is not `tuned`.
FASTEST = {"unroll": "tensor-cores"}


def output_of(*command: str | Path) -> str:
    ended = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    if ended.returncode != 0:
        raise SystemExit(f"{ended.stdout}`{' '.join(map(str, command))}` failed, so nothing was recorded")
    return ended.stdout


def time_rivals(lesson: str, params: dict[str, int], cub: Path) -> list[Json]:
    """The record's baselines for a lesson, at the size that its stages were timed at."""
    rivals = RIVALS[lesson]
    if rivals[0].library == "CUB":
        if not cub.exists():
            output_of("nvcc", "-std=c++17", "-O2", "-arch=native", "-o", cub, HERE / "cub.cu")
        times = [json.loads(output_of(cub, lesson, str(params["n"]), str(params.get("bins", 256))))]
    else:
        ways = [rival.way for rival in rivals]
        times = json.loads(output_of(sys.executable, HERE / "pytorch.py", lesson, json.dumps(params), *ways))
    return [
        {"lesson": lesson, "library": rival.library, "call": rival.call, "target": rival.target, **timed}
        for rival, timed in zip(rivals, times, strict=True)
    ]


def show(bench: Json, baselines: list[Json]) -> None:
    size = ", ".join(f"{name} = {value}" for name, value in bench["params"].items())
    print(f"\n{bench['lesson']} ({size}) on {bench['gpu']['card']}")
    # A wrong answer's speed is no achievement.
    times = {result["stage"]: result["median_ms"] for result in bench["results"] if result["verdict"] == "correct"}
    for stage, ms in times.items():
        print(f"  {stage:<26}{ms:>10.3f} ms")
    for baseline in baselines:
        ratio, target = baseline["median_ms"] / min(times.values()), baseline["target"]
        note = f"; target {target}x {'reached' if ratio >= target else 'MISSED'}" if target else ""
        print(f"  {baseline['library']:<26}{baseline['median_ms']:>10.3f} ms  ours: {ratio:.3g}x{note}", flush=True)


def read_record(file: Path, lessons: list[str]) -> Json:
    try:
        record: Json = json.loads(file.read_text(encoding="utf-8-sig"))
        recorded = {entry["lesson"] for entry in record["lessons"] if "bench" in entry}
        if record["schema"] != RECORD_SCHEMA or not recorded.issuperset(lessons):
            raise ValueError(f"it is not a record of schema {RECORD_SCHEMA} with times for {', '.join(lessons)}")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"cannot add to {file}: {error}\nMake it first with `warplings record {file}`.") from error
    return record


def add_to_record(record: Json, bench: Json, baselines: list[Json]) -> None:
    """Puts in both sides of a ratio, so that they are from one sitting."""
    lesson = bench["lesson"]
    recorded = next(entry["bench"] for entry in record["lessons"] if entry["lesson"] == lesson)
    if (record["gpu"], recorded["params"]) != (bench["gpu"], bench["params"]):
        raise SystemExit(f"the record of {lesson} is from another GPU or size; run `warplings record` again")
    fresh = {result["stage"]: result for result in bench["results"]}
    recorded["results"] = list(({result["stage"]: result for result in recorded["results"]} | fresh).values())
    record["baselines"] = [kept for kept in record.get("baselines", []) if kept["lesson"] != lesson] + baselines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplings", metavar="PROGRAM", help="a build with the cuda feature; by default, cargo's")
    parser.add_argument("--record", metavar="FILE.json", type=Path, help="add the times to this `warplings record`")
    parser.add_argument("--lesson", action="append", choices=RIVALS, help="time only this one; may be repeated")
    parser.add_argument("--tuned-only", action="store_true", help="time only the fastest stage of each lesson")
    args = parser.parse_args()
    cargo = ["cargo", "run", "--release", "--features=cuda", f"--manifest-path={CHECKOUT / 'Cargo.toml'}", "--"]
    command = [*([args.warplings] if args.warplings else cargo), f"--course={CHECKOUT}", "bench", "--format=json"]
    lessons = args.lesson or list(RIVALS)
    record = read_record(args.record, lessons) if args.record else None

    with tempfile.TemporaryDirectory() as folder:
        for lesson in lessons:
            stages = [f"--stage={FASTEST.get(lesson, 'tuned')}"] if args.tuned_only else []
            bench = json.loads(output_of(*command, *stages, lesson))
            baselines = time_rivals(lesson, bench["params"], Path(folder, "cub"))
            show(bench, baselines)
            if record:
                add_to_record(record, bench, baselines)
    if record:
        draft = args.record.with_name(args.record.name + ".new")
        draft.write_text(json.dumps(record, indent=2) + "\n")
        draft.replace(args.record)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        raise SystemExit(f"{error}\nSee what this needs with --help.") from error
