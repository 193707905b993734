#!/usr/bin/env python3
"""Reads the sectors and bank conflicts of patterns.cu off a GPU, and writes them to counters.json.

Needs nvcc and Nsight Compute's ncu on the PATH, and leave to read the GPU's counters.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent

# Each of the simulator's counters, and the hardware's that add up to it.
METRICS = {
    "global_sectors": [f"l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum" for op in ("ld", "st", "red")],
    "bank_conflicts": [f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum" for op in ("ld", "st", "atom")],
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def version_of(tool: str, word: str) -> str:
    return output_of(tool, "--version").split(word)[1].split()[0].rstrip(",")


def read_patterns() -> dict[str, dict[str, int]]:
    """Each kernel's counts, in the order of their launches."""
    metrics = ",".join(metric for parts in METRICS.values() for metric in parts)
    with tempfile.TemporaryDirectory() as folder:
        program, log = Path(folder, "patterns"), Path(folder, "log.csv")
        # PTX only, as warplings compiles it: the driver makes the machine code.
        output_of("nvcc", "-std=c++17", "-arch=compute_75", "-lineinfo", "-o", program, HERE / "patterns.cu")
        options = ["--clock-control=none", "--csv", "--print-units=base", f"--log-file={log}", f"--metrics={metrics}"]
        try:
            output_of("ncu", *options, program)
        except subprocess.CalledProcessError as error:
            raise SystemExit(f"ncu failed:\n{log.read_text()}") from error
        rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))
    values = {(row["Kernel Name"], row["Metric Name"]): int(row["Metric Value"]) for row in rows}
    return {
        kernel.removesuffix("()"): {
            counter: sum(values[kernel, metric] for metric in parts) for counter, parts in METRICS.items()
        }
        for kernel, _ in values
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=HERE / "counters.json", help="where to write the readings")
    output = parser.parse_args().output
    card = output_of("nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader")
    name, driver = card.strip().split(", ")
    readings = {
        "schema": 1,
        "gpu": name,
        "driver": driver,
        "nvcc": version_of("nvcc", "release"),
        "ncu": version_of("ncu", "Version"),
        "patterns": read_patterns(),
    }
    output.write_text(json.dumps(readings, indent=2) + "\n")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"{error}\nThis needs an NVIDIA GPU, with nvidia-smi, nvcc and ncu on the PATH.") from error
