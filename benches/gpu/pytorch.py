"""The work of the `kmeans`, `unroll` and `silhouette` lessons as one would write it in PyTorch.

All of it is fp32, like the kernels: PyTorch leaves TF32 off for matrix products by default.
ratios.py runs this with a lesson and its parameters as JSON, and reads the median time as JSON.
"""

import json
import statistics
import sys
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import one_hot

# Rows of a distance matrix that exist at once: a few GiB, and enough to fill the card.
ROWS = 8192
DIMS = 64  # of the vectors in `unroll`
WARM_UPS = 5
RUNS = 11


def kmeans(pixels: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
    """One iteration: each pixel's label, and the new centres."""
    lengths = centres.square().sum(1)
    labels = torch.addmm(lengths, pixels, centres.T, alpha=-2).argmin(1)
    members = pixels.new_zeros(len(pixels), len(centres))
    members.scatter_(1, labels[:, None], 1.0)
    counts = members.sum(0)[:, None]
    return labels, torch.where(counts > 0, members.T @ pixels / counts, centres)


def nearest(queries: Tensor, database: Tensor) -> Tensor:
    """The index of each query's nearest database vector."""
    lengths = database.square().sum(1)
    return torch.cat([torch.addmm(lengths, rows, database.T, alpha=-2).argmin(1) for rows in queries.split(ROWS)])


def silhouette(points: Tensor, labels: Tensor, k: int) -> Tensor:
    """Each point's silhouette score."""
    members = one_hot(labels, k).to(points.dtype)
    counts = members.sum(0)
    sums = torch.cat([torch.cdist(rows, points) @ members for rows in points.split(ROWS)])
    own = sums.gather(1, labels[:, None])[:, 0] / (counts[labels] - 1)
    other = (sums / counts).scatter(1, labels[:, None], torch.inf).amin(1)
    return (other - own) / torch.maximum(own, other)


def median_ms(work: Callable[[], object]) -> float:
    """Times `work` with events. As in `warplings bench`, every run is queued before any is awaited."""
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(WARM_UPS + RUNS)]
    for start, stop in events:
        start.record()
        work()
        stop.record()
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(stop) for start, stop in events[WARM_UPS:]))


def time_lesson(lesson: str, size: dict[str, int]) -> float:
    """The median milliseconds on random data of that size."""
    if lesson == "kmeans":
        pixels, centres = torch.rand(size["width"] * size["height"], 3), torch.rand(size["k"], 3)
        return median_ms(lambda: kmeans(pixels, centres))
    if lesson == "unroll":
        queries, database = torch.rand(size["nq"], DIMS), torch.rand(size["nd"], DIMS)
        return median_ms(lambda: nearest(queries, database))
    points, labels = torch.rand(size["n"], size["dims"]), torch.randint(size["k"], (size["n"],))
    return median_ms(lambda: silhouette(points, labels, size["k"]))


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_default_device("cuda")
    print(json.dumps({"version": torch.__version__, "median_ms": time_lesson(sys.argv[1], json.loads(sys.argv[2]))}))
