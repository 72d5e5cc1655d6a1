"""Arrays in a GPU's memory."""

import threading
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

Place = Literal["cpu", "gpu"]


class Tensor:
    """An array on a GPU. `torch.from_dlpack`, and its likes in JAX and CuPy, take it without a copy."""

    def __init__(self, array: Any, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._array, self.shape, self.dtype = array, shape, np.dtype(dtype)

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        """Its values are complete, so no stream has to wait."""
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, number = self._array.__dlpack_device__()
        return kind, number


@dataclass(frozen=True)
class Device:
    """A simulator's back end, with the lock under which calls on it take turns."""

    core: _core.Device
    lock: "threading.RLock"

    def upload(self, array: NDArray[Any]) -> Tensor:
        with self.lock:
            return Tensor(self.core.upload(np.ascontiguousarray(array)), array.shape, array.dtype)
