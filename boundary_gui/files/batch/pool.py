"""Running one function over many items on a `concurrent.futures` executor: local processes, or Dask."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from multiprocessing.connection import wait as wait_for_pipe
from typing import Any, TypeVar

from ...engine.base import InputError
from ...engine.progress import Cancelled, report, watching

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL = 0.05  # seconds between chances to cancel
CONNECT = 10  # seconds to wait for a scheduler, and then for its first worker
# Each process has a core to itself, so the threads of its linear algebra would only get in each other's way.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
MOST_WORKERS = 61  # Windows allows no more

_stopped = threading.Event()  # in a worker process


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int | None = None,
    scheduler: str | None = None,
    total: int | None = None,
) -> Generator[tuple[Item, Result | None], None, None]:
    """Each item with its result, as they finish. The result is None if the item killed its process.

    If the items are a deque, more may be added between results, up to about `total` in all.
    """
    waiting, count = items if isinstance(items, deque) else deque(items), total or len(items)
    workers = min(workers or cores(), count, MOST_WORKERS)
    finished, outside = 0, copy_context()

    def tick(*_: object) -> None:
        outside.copy().run(report, min(finished / count, 1))

    def here() -> Generator[tuple[Item, Result | None], None, None]:
        while waiting:
            with watching(tick):
                result = work(item := waiting.popleft())
            yield item, result

    for pair in (
        here() if workers <= 1 and not scheduler else _pooled(work, waiting, workers, scheduler, tick)
    ):
        yield pair
        finished += 1
        tick()


def _pooled(
    work: Callable[[Item], Result],
    waiting: deque[Item],
    workers: int,
    scheduler: str | None,
    tick: Callable[[], None],
    alone: bool = False,
) -> Generator[tuple[Item, Result | None], None, None]:
    while waiting:
        running: dict[Future[Result], Item] = {}
        with (
            _cluster(scheduler) if scheduler else _processes(workers) as (executor, room),
            suppress(BrokenExecutor),
        ):
            while waiting or running:
                while waiting and len(running) < 2 * room:  # one at work and one ready, for each worker
                    future = executor.submit(_watched, work, waiting[0])
                    running[future] = waiting.popleft()
                tick()
                for future in wait(running, POLL, FIRST_COMPLETED).done:
                    yield running[future], _result(future)
                    del running[future]
        # A process died and broke the pool. Its items are tried again alone, to find the one to blame.
        for item in running.values():
            yield from [(item, None)] if alone else _pooled(work, deque([item]), 1, scheduler, tick, True)


def _result(future: Future[Result]) -> Result | None:
    error = None if future.cancelled() else future.exception()
    if type(error).__name__ == "KilledWorker":  # Dask has already tried it on other workers
        return None
    if future.cancelled() or (error and not isinstance(error, BrokenExecutor)):
        raise InputError(f"The workers could not go on: {error or 'the connection was lost'}.")
    return future.result()


def _watched(work: Callable[[Item], Result], item: Item) -> Result:
    def check(*_: object) -> None:
        if _stopped.is_set():
            raise Cancelled

    with watching(check):
        check()
        return work(item)


@contextmanager
def _processes(workers: int) -> Iterator[tuple[Executor, int]]:
    # A fork is unsafe beside Qt's threads, and Windows has none.
    context = multiprocessing.get_context("spawn")
    listener, alive = context.Pipe(duplex=False)
    added = {name: value for name, value in ONE_THREAD.items() if name not in os.environ}
    os.environ.update(added)
    executor = ProcessPoolExecutor(workers, context, _start_worker, (listener,))
    try:
        yield executor, workers
    finally:
        alive.close()
        executor.shutdown(wait=False, cancel_futures=True)
        for name in added:
            os.environ.pop(name, None)


def _start_worker(listener: Any) -> None:
    """Drop the work when the batch closes its end of the pipe, and never outlive the batch's process."""

    def watch() -> None:
        wait_for_pipe([listener])
        _stopped.set()
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the batch to answer
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "A scheduler needs Dask: run 'pip install distributed' where pip installed Boundary."
        ) from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, CONNECT)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
