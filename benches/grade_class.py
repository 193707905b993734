#!/usr/bin/env python3
"""Times `warplings grade` on a Canvas zip in which no two submissions are alike, and none has been seen before.

The class is made of the lesson's stages and of its solutions and mistakes in tests/. Each student's file also has a
small kernel of its own, so that no cache of sources or of PTX can help.

With --programs, the class hands in whole programs for the tiled product of the manual's example course instead.
"""

import argparse
import collections
import json
import os
import pathlib
import resource
import secrets
import shutil
import subprocess
import tempfile
import time
import zipfile

ROOT = pathlib.Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "book/src/manual/gpu101"


def programs() -> list[str]:
    """Mostly right ones, which take the longest to judge; one with a race, and one that misses the edges."""
    right = (EXAMPLE / "kernels/product/fixed.cu").read_text()
    slips = [("TILE = 16", "TILE = 8"), ("__syncthreads();  //", "//"), ("(c.cols + TILE - 1)", "(c.cols + 1)")]
    return [right, "#include <iostream>\n#include <vector>\n" + right, *(right.replace(*slip) for slip in slips)]


def kernels(lesson: str) -> list[str]:
    stages = [ROOT / "kernels" / lesson / f"{stage}.cu" for stage in ("buggy", "tempting", "fixed")]
    others = sorted(ROOT.glob(f"tests/solutions/{lesson}/*.cu")) + sorted(ROOT.glob(f"tests/mistakes/{lesson}/*.cu"))
    return [file.read_text() for file in stages + others if file.exists()]


def write_class(path: pathlib.Path, lesson: str, sources: list[str], students: int) -> None:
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
    parser.add_argument("--programs", action="store_true", help="grade whole programs, and not kernels")
    args = parser.parse_args()
    if args.programs:
        args.lesson = "product"

    with tempfile.TemporaryDirectory() as folder:
        submissions = pathlib.Path(folder, "submissions.zip")
        write_class(submissions, args.lesson, programs() if args.programs else kernels(args.lesson), args.students)
        command = [args.warplings, "grade", str(submissions), "--lesson", args.lesson, "--format", "json"]
        if args.programs:
            course = str(shutil.copytree(EXAMPLE, pathlib.Path(folder, "course")))
            subprocess.run([args.warplings, "refresh", "product", "--course", course], check=True, capture_output=True)
            command += ["--course", course]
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
    print(f"CPU time for each submission: {(usage.ru_utime + usage.ru_stime) / args.students:.2f} s")
    print(f"largest process: {usage.ru_maxrss / 1024:.0f} MiB")
    print(f"again, from the kept marks: {again:.1f} s")
    print("students by score:", dict(scores.most_common()))


if __name__ == "__main__":
    main()
