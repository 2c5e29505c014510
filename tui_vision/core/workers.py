"""How big jobs stay fast: small blocks, reused memory and a few threads. Nothing here changes a result."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from tui_vision.core.arrays import Array

Job = TypeVar("Job")
Result = TypeVar("Result")

# More threads would mostly wait for Python's lock, and a server's cores are shared with a whole class.
MAX_THREADS = 4
CACHE_LINE = 64  # bytes

_scratch_memories = threading.local()
_this_thread = threading.local()


def scratch(purpose: str, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An uninitialised array, valid until this thread next asks for the same purpose.

    Fresh memory costs a page fault every 4 kB, which is more than the arithmetic done in it.
    """
    memories = _scratch_memories.__dict__
    try:
        return np.ndarray(shape, dtype, memories[purpose])
    except (KeyError, TypeError):  # There is none yet, or it is too small.
        memories[purpose] = _aligned_bytes(math.prod(shape) * np.dtype(dtype).itemsize)
        return np.ndarray(shape, dtype, memories[purpose])


def _aligned_bytes(size: int) -> Array:
    """Memory that starts on a cache line. Otherwise each load of a vector of numbers would straddle two lines."""
    memory = np.empty(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :]


def thread_count() -> int:
    """The usable cores, up to MAX_THREADS. OMP_NUM_THREADS lowers it, as joblib expects of its workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, MAX_THREADS, int(asked) if asked.isdecimal() else cores))


def threads_available() -> int:
    """How many threads `in_parallel` would use here. Inside one of its jobs, the other cores are busy already."""
    return 1 if getattr(_this_thread, "in_a_job", False) else thread_count()


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[work(job) for job in jobs]`, on several threads. numpy lets go of Python's lock while it computes."""
    if len(jobs) < 2 or getattr(_this_thread, "in_a_job", False):
        return [work(job) for job in jobs]
    results: list[Any] = [None] * len(jobs)
    waiting = iter(list(enumerate(jobs)))

    def take_jobs() -> None:
        _this_thread.in_a_job = True
        try:
            for place, job in waiting:
                results[place] = work(job)
        finally:
            _this_thread.in_a_job = False
            list(waiting)  # After an error or Ctrl+C, leave the other threads nothing to start.

    with single_threaded_blas():
        others = [_pool(os.getpid()).submit(take_jobs) for _ in range(min(thread_count(), len(jobs)) - 1)]
        take_jobs()
        for other in others:
            # A thread that has not begun is busy for another caller, and no job is left for it anyway.
            if not other.cancel():
                other.result()
    return results


def even_slices(length: int, count: int, multiple_of: int = 1) -> list[slice]:
    """Jobs for `in_parallel`: at most `count` slices that cover `length`, all but the last of one size.

    >>> even_slices(14, 2, multiple_of=4)
    [slice(0, 8, None), slice(8, 16, None)]
    """
    step = math.ceil(length / count / multiple_of) * multiple_of
    return [slice(start, start + step) for start in range(0, length, step)]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits its parent's pool without the threads."""
    return ThreadPoolExecutor(MAX_THREADS - 1, thread_name_prefix="core")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's own threads from competing with ours.

    The setting belongs to the whole process, so the first caller in sets it and the last one out restores it.
    """
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()
