"""Paths that are found once, and evaluated and differentiated often."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._results import Results

Changes = Mapping[str, object] | None
Quantity = Literal["gain_db", "cir", "cfr"]
MATERIAL_NUMBERS = ("permittivity", "conductivity", "thickness", "scattering")


class Derivatives:
    """Results, and their derivatives by some keys of the scene.

    `channel` in the calls below stands for the arguments of `Results.cir` or `Results.cfr`. A derivative by complex
    weights is that by their real parts plus j times that by their imaginary parts, as in PyTorch.
    """

    def __init__(self, gradients: _core.Gradients, keys: list[str], results: Results) -> None:
        self._gradients, self.keys, self.results = gradients, keys, results

    def jacobian(self, of: Quantity = "gain_db", **channel: Any) -> dict[str, NDArray[Any]]:
        """By key, an array with the shape of `links.gain_db`, of the amplitudes of `cir()`, or of `cfr()`.

        The gains' derivative by weights has a last axis for those. Responses are between ports, and have none by them.
        """
        if of == "gain_db":
            links, keys, weights, values = self._gradients.gain_entries()
            shape = self.results.links.gain_db.shape
            order = np.argsort(keys, kind="stable")
            own_entries = np.split(order, np.searchsorted(keys[order], np.arange(1, len(self.keys))))
            jacobian: dict[str, NDArray[Any]] = {}
            for key, count, own in zip(self.keys, self._gradients.weights, own_entries, strict=False):
                sums = _sums(links[own] * max(count, 1) + weights[own], values[own], np.prod(shape) * max(count, 1))
                jacobian[key] = sums.reshape(*shape, count) if count else sums.real.reshape(shape)
            return jacobian
        settings, tones = self._response_settings(of, **channel)
        slopes = (self._gradients.cir_jacobian(self.results._channels, settings, i) for i in range(len(self.keys)))
        return {
            key: cir if tones is None else np.swapaxes(cir, -1, -2) @ tones
            for key, cir in zip(self.keys, slopes, strict=True)
        }

    def gradient(self, by: ArrayLike, of: Quantity = "gain_db", **channel: Any) -> dict[str, Any]:
        """By key, the derivative of a real loss, from `by`: its derivative by each value of the quantity.

        This never holds a whole Jacobian, so it suits many keys.
        """
        counts = self._gradients.weights
        starts = np.cumsum([0, *(max(count, 1) for count in counts)])
        sums = np.zeros(starts[-1], np.complex128)
        if of == "gain_db":
            links, keys, weights, values = self._gradients.gain_entries()
            by_link = _shaped(by, self.results.links.gain_db.shape, np.float64).ravel()
            sums += _sums(starts[keys] + weights, values * by_link[links], len(sums))
        else:
            settings, tones = self._response_settings(of, **channel)
            by_cir = np.asarray(by, np.complex64)
            if tones is not None:
                if by_cir.ndim != 6 or by_cir.shape[:4:2] + by_cir.shape[5:] != tones.shape[:4:2] + tones.shape[5:]:
                    raise _core.InputError("the derivative by a response must have that response's shape")
                by_cir = tones.conj() @ np.swapaxes(by_cir, -1, -2)
            sums[starts[:-1]] = self._gradients.cir_pull_back(
                self.results._channels, settings, np.ascontiguousarray(by_cir)
            )
        return {
            key: sums[start : start + count] if count else float(sums[start].real)
            for key, count, start in zip(self.keys, counts, starts, strict=False)
        }

    def _response_settings(
        self,
        of: str,
        frequencies: ArrayLike | None = None,
        sampling_frequency: float | None = None,
        num_time_steps: int | None = None,
        normalize_delays: bool | None = None,
    ) -> tuple[dict[str, Any], NDArray[Any] | None]:
        """With, for `cfr`, what each path adds to each frequency: [rx, 1, tx, 1, path, frequency]."""
        if of not in ("cir", "cfr"):
            raise _core.InputError(f"there are derivatives of 'gain_db', 'cir' and 'cfr', not of {of!r}")
        settings = self.results._keys(sampling_frequency, num_time_steps, normalize_delays)
        if of == "cir":
            return settings, None
        delays = self.results._channels.delays(settings["normalize_delays"])
        if delays.ndim != 3:
            raise _core.InputError(
                "the responses of exact arrays have no derivatives; set channel.exact_arrays to false"
            )
        turns = delays[:, None, :, None, :, None] * self.results._frequencies(frequencies)
        angles = (-2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
        return settings, np.cos(angles) + 1j * np.sin(angles)


def _sums(places: NDArray[Any], values: NDArray[Any], size: Any) -> NDArray[Any]:
    sums: NDArray[Any] = np.bincount(places, values.real, size) + 1j * np.bincount(places, values.imag, size)
    return sums


def _shaped(values: ArrayLike, shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    try:
        return np.broadcast_to(np.asarray(values, dtype), shape)
    except ValueError:
        raise _core.InputError(f"the derivative by the gains must have their shape, {shape}") from None


def own_material_values(
    changes: Mapping[str, object], differentiated: list[str]
) -> tuple[list[tuple[str, float]], dict[str, object]]:
    """Parts the numbers of single objects' materials, which may be thousands, from the other changes.

    Those are set without reading the scene again, unless a derivative by a plain material must know of them.
    """
    plain = tuple(key.rpartition(".")[2] for key in differentiated if key.startswith("materials") and "|" not in key)
    quick = tuple(f".{name}" for name in MATERIAL_NUMBERS if name not in plain)
    own, others = [], {}
    for key, value in changes.items():
        if key.startswith("materials") and "|" in key and key.endswith(quick) and isinstance(value, float | np.float32):
            own.append((key, float(value)))
        else:
            others[key] = value
    return own, others


class FoundPaths:
    """The paths of a scene as geometry alone. They keep that scene, whatever becomes of their simulator's."""

    def __init__(self, paths: _core.FoundPaths, evaluate: Callable[[Changes, list[str]], Derivatives]) -> None:
        self._paths, self._evaluate = paths, evaluate

    def __len__(self) -> int:
        """Before any is pruned."""
        return len(self._paths)

    def evaluate(self, changes: Changes = None) -> Results:
        """The links with these keys set as by `Simulator.update`, for this call alone. It launches no ray.

        Antennas, velocities, materials, frequencies and the medium may change; positions and mechanisms may not.
        """
        return self._evaluate(changes, []).results

    def differentiate(self, keys: Iterable[str], changes: Changes = None) -> Derivatives:
        """Evaluates, and takes derivatives by keys such as `"materials.concrete.permittivity"`."""
        return self._evaluate(changes, [keys] if isinstance(keys, str) else list(dict.fromkeys(keys)))

    def jacobian(
        self, keys: Iterable[str], changes: Changes = None, of: Quantity = "gain_db", **channel: Any
    ) -> dict[str, NDArray[Any]]:
        """Short for `differentiate(keys, changes).jacobian(of)`: by key, the derivative of `gain_db` as [tx, rx]."""
        return self.differentiate(keys, changes).jacobian(of, **channel)
