"""The work of the lessons that have a tuned stage, as one would write it in PyTorch.

ratios.py runs this with a lesson, its parameters as JSON, and the ways to run it. It prints each way's median time as
JSON. A way is words from this list, joined by `+`:

    eager    no other choice: floats are fp32, since PyTorch leaves TF32 off by default
    compile  through torch.compile
    tf32     matrix products may use TF32
    half     the result of `tensor` is rounded to halves
    cudnn    attention uses cuDNN, and not the flash back end
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import layer_norm, one_hot, scaled_dot_product_attention

# Rows of a distance matrix that exist at once: a few GiB, and enough to fill the card.
ROWS = 8192
DIMS = 64  # of the vectors in `unroll` and `attention`
WIDTH = 12  # of the records in `prefetch`
WARM_UP_SECONDS = 0.1
RUNS = 21

Size = dict[str, int]
Work = tuple[Callable[..., object], list[object]]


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


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def quarters(*shape: int) -> Tensor:
    """The matrix lessons' own kind of data. It matters, since a card slows down when more bits change."""
    return torch.randint(-16, 17, shape) / 4


def work_of(lesson: str, size: Size, way: set[str]) -> Work:
    """A function, and random arguments of that size."""

    def vectors(count: str) -> Tensor:
        return uniform(-2, 2, 1, size["heads"], size[count], DIMS).half()

    def matrices(dtype: torch.dtype) -> list[object]:
        return [quarters(size["m"], size["k"]).to(dtype), quarters(size["k"], size["n"]).to(dtype)]

    works: dict[str, Callable[[], Work]] = {
        "kmeans": lambda: (kmeans, [torch.rand(size["width"] * size["height"], 3), torch.rand(size["k"], 3)]),
        "unroll": lambda: (nearest, [torch.rand(size["nq"], DIMS), torch.rand(size["nd"], DIMS)]),
        "silhouette": lambda: (
            silhouette,
            [torch.rand(size["n"], size["dims"]), torch.randint(size["k"], (size["n"],)), size["k"]],
        ),
        "gemm": lambda: (torch.mm, matrices(torch.float32)),
        "prefetch": lambda: (torch.mv, [quarters(size["n"], WIDTH), quarters(WIDTH)]),
        "softmax": lambda: (torch.softmax, [uniform(-8, 8, size["rows"], size["cols"]), 1]),
        "layernorm": lambda: (
            layer_norm,
            [uniform(-3, 5, size["rows"], size["cols"]), [size["cols"]], *uniform(-2, 2, 2, size["cols"])],
        ),
        "tensor": lambda: (
            torch.mm if "half" in way else partial(torch.mm, out_dtype=torch.float32),
            matrices(torch.float16),
        ),
        "attention": lambda: (scaled_dot_product_attention, [vectors("nq"), vectors("nk"), vectors("nk")]),
    }
    return works[lesson]()


def median_ms(work: Callable[[], object]) -> float:
    """Times `work` with events. As in `warplings bench`, every run is queued before any is awaited."""
    work()
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        work()
        torch.cuda.synchronize()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(RUNS)]
    for start, stop in events:
        start.record()
        work()
        stop.record()
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(stop) for start, stop in events))


def time_way(lesson: str, size: Size, way: set[str]) -> float:
    torch.set_float32_matmul_precision("high" if "tf32" in way else "highest")
    with torch.device("cuda"):
        function, arguments = work_of(lesson, size, way)
    if "compile" in way:
        function = torch.compile(function)
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if "cudnn" in way else SDPBackend.FLASH_ATTENTION):
        return median_ms(lambda: function(*arguments))


def main(lesson: str, size: str, *ways: str) -> None:
    torch.manual_seed(0)
    times = [time_way(lesson, json.loads(size), set(way.split("+"))) for way in ways]
    print(json.dumps([{"version": torch.__version__, "median_ms": ms} for ms in times]))


if __name__ == "__main__":
    main(*sys.argv[1:])
