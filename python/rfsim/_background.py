"""Lets Ctrl-C end the wait for native steps that cannot be stopped, such as reading and preparing a large city."""

import atexit
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

Result = TypeVar("Result")
_running: set[Future[Any]] = set()


@atexit.register
def _let_steps_end() -> None:
    """They must not outlive the libraries. A program that Ctrl-C ended dies by the signal, and unloads none."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        wait(_running.copy())


class Steps:
    """Runs one step at a time on another thread. One that was given up on ends before the next begins."""

    def __init__(self) -> None:
        self._turn = threading.Lock()

    def run(self, step: Callable[..., Result], *arguments: object) -> Result:
        future: Future[Result] = Future()

        def work() -> None:
            _running.add(future)
            try:
                with self._turn:
                    if future.set_running_or_notify_cancel():
                        future.set_result(step(*arguments))
            except Exception as error:
                future.set_exception(error)
            _running.discard(future)

        try:
            threading.Thread(target=work, daemon=True).start()
            return future.result()
        finally:
            future.cancel()  # If it has not begun.
