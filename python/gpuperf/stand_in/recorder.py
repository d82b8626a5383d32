"""Records a script with no GPU, and keeps it going where it would look at results that nothing computed."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
import triton.testing
from triton._C.libtriton import nvidia

from ..hooks import after_import, around, user_line
from ..recorder import Launch, Recorder
from ..recording import Record, Recording
from .cuda import Gpu, nothing, play_cuda, play_driver
from .devices import Devices, load_to_gpu
from .operators import Operators
from .storages import Addresses, state_of, tensors_in

PLACEHOLDER_MILLISECONDS = 1.0
"""Scripts divide by their times, and round them, so neither 0 nor NaN will do."""


class StandIn(Recorder):
    def __init__(self, recording: Recording, most_launches: int, gpu: Gpu) -> None:
        super().__init__(recording, most_launches)
        self.told: set[str] = set()
        self.read_unknown = False
        self.addresses = Addresses()
        self.operators = Operators(self.note_unknown_read)
        play_driver(gpu)
        play_cuda(gpu, self.milliseconds, self.diverting, self.add)
        self.skip_comparisons()
        self.skip_benchmarks()
        self.skip_compile()
        self.skip_cublas()
        after_import("triton.profiler", self.skip_proton)
        load_to_gpu()
        torch.manual_seed(0)
        devices = Devices(self.operators, self.addresses)
        devices.reach_callbacks()
        self.modes = ExitStack()
        self.modes.enter_context(devices.active())

    def is_known(self, tensor: Any) -> bool:
        return state_of(tensor).known

    def describe(self, kernel: Any, blocks: tuple[int, ...], args: tuple[Any, ...]) -> Launch:
        for i, tensor in enumerate(args):
            if isinstance(tensor, torch.Tensor) and not state_of(tensor).on_gpu and tensor.numel():
                self.tell(f"argument {i} of {kernel.name} is a CPU tensor, which a GPU can read only if it is pinned")
                state_of(tensor).on_gpu = True
        return super().describe(kernel, blocks, args)

    def launched(self, launch: Launch, record: Record) -> None:
        for buffer in launch.written:
            if state := self.addresses.states.get(buffer.address):
                state.known = False

    def finish(self) -> None:
        for name, count in self.operators.counts.items():
            self.recording.add({"type": "opaque", "name": name, "count": count})

    def tell(self, message: str) -> None:
        if message not in self.told:
            self.told.add(message)
            sys.stdout.flush()
            print(f"gpuperf: {message}", file=sys.stderr)

    def note_unknown_read(self) -> None:
        if not self.read_unknown:
            self.read_unknown = True
            read = {"type": "read", "address": 0, "bytes": 0, "direct": True, "uncomputed": True}
            self.recording.add({**read, "location": user_line()})

    def milliseconds(self, *_: Any) -> float:
        self.tell(f"with no GPU, every time that the script measures reads {PLACEHOLDER_MILLISECONDS:g} ms")
        return PLACEHOLDER_MILLISECONDS

    def skip_comparisons(self) -> None:
        def skip(owner: object, name: str, result: bool | None) -> None:
            @around(owner, name)
            def compare(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
                tensors = tensors_in(args, kwargs)
                # An array does not say which tensor it came from.
                if all(state_of(each).known for each in tensors) if tensors else not self.read_unknown:
                    return original(*args, **kwargs)
                self.tell("with no GPU, kernels compute nothing: the script's comparisons are skipped")
                return result

        for owner in (torch, torch.Tensor):
            skip(owner, "allclose", True)
            skip(owner, "equal", True)
        skip(torch.testing, "assert_close", None)
        skip(triton.testing, "assert_close", None)
        after_import("numpy", lambda module: skip(module, "allclose", True))
        after_import("numpy.testing", lambda module: skip(module, "assert_allclose", None))
        after_import("numpy.testing", lambda module: skip(module, "assert_array_equal", None))

    def skip_benchmarks(self) -> None:
        def call_once(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            named = {**dict(zip(original.__code__.co_varnames, args, strict=False)), **kwargs}
            named["fn"]()
            times = [self.milliseconds()]
            return triton.testing._summarize_statistics(times, named.get("quantiles"), named.get("return_mode", "mean"))

        for name in ("do_bench", "do_bench_cudagraph"):
            around(triton.testing, name)(call_once)

    def skip_compile(self) -> None:
        @around(torch, "compile")
        def run_eagerly(_: object, model: Any = None, **__: Any) -> Any:
            if "torch.compile" not in self.told:
                self.told.add("torch.compile")
                self.recording.add({"type": "unsupported", "call": "torch.compile"})
            package, script = Path(__file__).parents[1], Path(sys.argv[0]).name
            self.tell(
                "torch.compile needs a GPU to write kernels. On a machine that has one, with a copy of\n"
                f"  {package}\n"
                f"  record the script with: python gpuperf {script}"
            )
            return (lambda decorated: decorated) if model is None else model

    def skip_proton(self, _: ModuleType) -> None:
        """Triton's profiler needs CUPTI, and that needs a GPU."""

        def start(*_: Any) -> int:
            self.tell("with no GPU, Proton measures nothing, and writes no profile")
            return 0

        library = sys.modules["triton.profiler.profile"].libproton
        library.start = start
        for name in ("activate", "deactivate", "finalize"):
            vars(library).update({name: nothing, f"{name}_all": nothing})

    def skip_cublas(self) -> None:
        """Triton has its own binding, which scripts compare their kernels with."""

        def product(*args: Any) -> None:
            self.operators.counts["cublasLtMatmul"] += 1
            state_of(tensors_in(args)[-1]).known = False

        nvidia.cublas.CublasLt = lambda _: SimpleNamespace(matmul=product, gemm=product)
