"""Times the PTX launches of a gpuperf descriptor on the GPU in this machine. Prints CSV rows: name,us.

Usage: python3 time_launches.py launches.yaml. Needs CuPy, PyYAML and ptxas.
Each time is the median per launch over replays of 20 back-to-back launches on the same random buffers.
"""
import functools
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

import cupy
import numpy
import yaml

LAUNCHES, REPLAYS, BUFFER_BYTES = 20, 7, 2 << 30
INTEGERS = {"8": numpy.int8, "16": numpy.int16, "32": numpy.int32, "64": numpy.int64}
FLOATS = {"32": numpy.float32, "64": numpy.float64}
scratch = tempfile.TemporaryDirectory()


@functools.cache
def module(path):
    target = re.search(r"\.target (\w+)", path.read_text())[1]
    cubin = f"{scratch.name}/{abs(hash(path))}.cubin"
    subprocess.run(["ptxas", f"-arch={target}", path, "-o", cubin], check=True)
    return cupy.RawModule(path=cubin)


@functools.cache
def random_values(dtype):
    """Tensor cores draw more power, and so run slower, on values of both signs."""
    count = BUFFER_BYTES // numpy.dtype(dtype).itemsize
    if dtype == "float16":
        return cupy.random.standard_normal(count, dtype="float32").astype(dtype)
    return cupy.random.random(count, dtype=dtype)


def arguments(given, body):
    """Buffers hold the type that the kernel computes in. Parameters beyond those given are null."""
    dtype = "float16" if "f16" in body else "float64" if ".f64" in body else "float32"
    widths = re.findall(r"\.param \.[a-z](\d+)", body[: body.index(")")])
    return [
        random_values(dtype).copy() if value == "ptr" else (FLOATS if isinstance(value, float) else INTEGERS)[width](value)
        for value, width in zip(given + [0] * len(widths), widths)
    ]


def microseconds(launch, folder):
    path = folder / launch["from"]
    body = path.read_text().split(f".entry {launch['entry']}(")[1].split(".entry ")[0]
    kernel = module(path).get_function(launch["entry"])
    kernel.max_dynamic_shared_size_bytes = launch["dynamicSmem"]
    args = tuple(arguments(launch["args"], body))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for _ in range(LAUNCHES):
            kernel(tuple(launch["grid"]), tuple(launch["block"]), args, shared_mem=launch["dynamicSmem"])
        graph = stream.end_capture()
        events = [cupy.cuda.Event() for _ in range(REPLAYS + 1)]
        graph.launch(stream)
        for event in events[:-1]:
            event.record(stream)
            graph.launch(stream)
        events[-1].record(stream)
        stream.synchronize()
    return statistics.median(map(cupy.cuda.get_elapsed_time, events, events[1:])) * 1000 / LAUNCHES


descriptor = pathlib.Path(sys.argv[1])
print("name,us")
for launch in yaml.safe_load(descriptor.read_text())["kernels"]:
    print(f"{launch['name']},{microseconds(launch, descriptor.parent):.2f}", flush=True)
