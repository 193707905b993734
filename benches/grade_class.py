#!/usr/bin/env python3
"""Times `warplings grade` on a Canvas zip in which no two submissions are alike, and none has been seen before.

The class is made of the lesson's stages and of its solutions and mistakes in tests/. Each student's file also has a
small kernel of its own, so that no cache of sources or of PTX can help.
"""

import argparse
import collections
import json
import os
import pathlib
import resource
import secrets
import subprocess
import tempfile
import time
import zipfile

ROOT = pathlib.Path(__file__).resolve().parent.parent


def write_class(path: pathlib.Path, lesson: str, students: int) -> None:
    stages = [ROOT / "kernels" / lesson / f"{stage}.cu" for stage in ("buggy", "tempting", "fixed")]
    others = sorted(ROOT.glob(f"tests/solutions/{lesson}/*.cu")) + sorted(ROOT.glob(f"tests/mistakes/{lesson}/*.cu"))
    sources = [file.read_text() for file in stages + others if file.exists()]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(students):
            own = f"\n__global__ void own(long long* out) {{ *out = {secrets.randbits(60)}LL; }}\n"
            name = f"student{number:04}_{1000 + number}_{90000 + number}_{lesson}.cu"
            archive.writestr(name, sources[number % len(sources)] + own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplings", default="warplings", help="the program to time")
    parser.add_argument("--lesson", default="histogram")
    parser.add_argument("--students", type=int, default=300)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        submissions = pathlib.Path(folder, "submissions.zip")
        write_class(submissions, args.lesson, args.students)
        command = [args.warplings, "grade", str(submissions), "--lesson", args.lesson, "--format", "json"]
        start = time.perf_counter()
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.perf_counter() - start
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        again = time.perf_counter() - start

    grades = json.loads(output)
    scores = collections.Counter(str(student["score"]) for student in grades["students"])
    print(f"{args.students} submissions to {args.lesson}, {len(os.sched_getaffinity(0))} cores, {grades['compiler']}")
    print(f"first run: {seconds:.1f} s, with {usage.ru_utime + usage.ru_stime:.1f} s of CPU time")
    print(f"largest process: {usage.ru_maxrss / 1024:.0f} MiB")
    print(f"again, from the kept marks: {again:.1f} s")
    print("students by score:", dict(scores.most_common()))


if __name__ == "__main__":
    main()
