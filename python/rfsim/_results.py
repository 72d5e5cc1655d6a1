"""What a solve gives. Names, axes and units are those of the result files."""

import json
import operator
import os
import warnings
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._stored import StoredOutcome, state_of
from ._tensors import Device, Place, Tensor

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int32]
Flags = NDArray[np.bool_]
Part = TypeVar("Part", "Map", "Paths", "Links", "Measurements")


class SceneWarning(UserWarning):
    """Something about a scene that the program would print as a warning.

    Test `kind`, since the wording may change. `file` is empty, and `line` 0, where there is none.
    """

    def __init__(self, message: str = "", kind: str = "other", file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.kind, self.file, self.line = kind, file, line


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """Read-only arrays, row 0 at the lowest y. The first two are [tx, y, x]; the rest [y, x], of the best server.

    Without layers per transmitter, and for a band, the first two have no transmitters.
    """

    path_gain: Floats
    path_gain_error_db: Floats
    best_server: Integers
    power_dbm: Floats
    rsrp_dbm: Floats
    sinr_db: Floats
    line_of_sight: Flags
    indoor: Flags
    extent: tuple[float, float, float, float]
    """The lowest and highest x, then y: for `imshow(layer, origin="lower", extent=extent)`."""
    delay_spread_ns: Floats | None = None
    expected_gain: Floats | None = None
    """[tx, y, x]. With `prediction: expected`, the server and its levels follow this; `path_gain` is always traced."""
    prediction_error_db: Floats | None = None
    sampling_error_db: Floats | None = None
    sinr_error_db: Floats | None = None
    best_beam: Integers | None = None
    throughput_mbps: Floats | None = None
    uplink_mbps: Floats | None = None
    field_v_m: Floats | None = None
    overlap: NDArray[np.uint8] | None = None
    strongest: Integers | None = None
    """[rank, y, x], for several transmitters."""
    strongest_rsrp_dbm: Floats | None = None
    bands: dict[float, "Map"] = field(default_factory=dict)
    """By frequency, if there are several: the same of each band's transmitters alone."""
    building_height_m: Floats | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Paths:
    """A row per path, by transmitter, receiver and delay."""

    tx: Integers
    rx: Integers
    interactions: NDArray[np.str_]
    gain_db: Doubles
    phase_deg: Doubles
    delay_ns: Doubles
    departure_azimuth_deg: Doubles
    departure_elevation_deg: Doubles
    arrival_azimuth_deg: Doubles
    arrival_elevation_deg: Doubles
    doppler_hz: Doubles
    all_points: Doubles
    point_starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.tx)

    def points(self, path: int) -> Doubles:
        """Where a path's interactions lie: [interaction, xyz]."""
        row = range(len(self))[path]
        return self.all_points[self.point_starts[row] : self.point_starts[row + 1]]


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """Arrays of [tx, rx]. A link without paths has gains of minus infinity."""

    paths: Integers
    gain_db: Doubles
    coherent_gain_db: Doubles
    power_dbm: Doubles
    delay_spread_ns: Doubles
    departure_azimuth_spread_deg: Doubles
    departure_elevation_spread_deg: Doubles
    arrival_azimuth_spread_deg: Doubles
    arrival_elevation_spread_deg: Doubles
    k_factor_db: Doubles
    indoor: Flags
    line_of_sight: Flags
    receiver_positions: Doubles
    """[rx, xyz]."""
    expected_gain_db: Doubles | None = None
    """What a measurement is likely to read. The other gains and `power_dbm` are traced."""
    prediction_error_db: Doubles | None = None
    sampling_error_db: Doubles | None = None
    beam: Integers | None = None
    expected_power_dbm: Doubles | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """A row per measurement. After a calibration, each prediction is by a fit that did not see it."""

    tx: Integers
    positions: Doubles
    measured_dbm: Doubles
    predicted_dbm: Doubles
    baseline_dbm: Doubles
    no_signal: Flags
    traced_dbm: Doubles | None = None
    prediction_error_db: Doubles | None = None
    sampling_error_db: Doubles | None = None


def _part(kind: type[Part], arrays: dict[str, Any], needs: str) -> Part:
    """An array that the class does not declare becomes an attribute too, though without a type."""
    if not arrays:
        raise _core.InputError(f"the scene has no {needs}")
    types = {each.name: each.type for each in fields(kind)}
    arrays = {name: array.view(np.bool_) if types.get(name) == Flags else array for name, array in arrays.items()}
    part = kind(**{name: array for name, array in arrays.items() if name in types})
    vars(part).update(arrays)
    return part


class Results:
    """The results of one solve, which later solves leave as they are. Asking for a part that the scene did not ask
    for raises `InputError`."""

    def __init__(self, outcome: _core.Outcome | StoredOutcome, device: Device | None = None) -> None:
        self._outcome, self._device = outcome, device

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self._outcome)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._outcome, self._device = StoredOutcome(state), None

    @property
    def steps(self) -> list["Results"]:
        """One for each of the scene's time steps, from these results on."""
        return [self, *self._later_steps]

    @cached_property
    def _later_steps(self) -> list["Results"]:
        return [Results(step, self._device) for step in self._outcome.later_steps()]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        summary: dict[str, Any] = json.loads(self._outcome.summary_json())
        return summary

    @property
    def warnings(self) -> list[str]:
        return [str(warning) for warning in self.warning_details]

    @property
    def warning_details(self) -> list[SceneWarning]:
        """The same warnings, each with its `kind`, `file` and `line`."""
        return [SceneWarning(*facts) for facts in self._outcome.warnings()]

    @cached_property
    def maps(self) -> dict[float, Map]:
        """By height."""
        maps: dict[float, Map] = {}
        for height, frequency, arrays in self._outcome.maps():
            none = np.empty((0, *arrays["sinr_db"].shape), np.float32)
            defaults: dict[str, Any] = {"path_gain": none, "path_gain_error_db": none, "extent": self._outcome.extent()}
            if frequency:
                maps[height].bands[frequency] = _part(Map, defaults | arrays | {"indoor": maps[height].indoor}, "map")
            else:
                maps[height] = _part(Map, defaults | arrays, "map")
        if not maps:
            raise _core.InputError("the scene has no map")
        return maps

    @property
    def map(self) -> Map:
        """At the first height."""
        return next(iter(self.maps.values()))

    @property
    def path_gain(self) -> Floats:
        """Short for `map.path_gain`."""
        if len(self.map.path_gain) == 0:
            raise _core.InputError("the map has no layers per transmitter; set map.per_transmitter to keep them")
        return self.map.path_gain

    @cached_property
    def paths(self) -> Paths:
        return _part(Paths, self._outcome.paths(), "receivers")

    @cached_property
    def links(self) -> Links:
        return _part(Links, self._outcome.links(), "receivers")

    @cached_property
    def measurements(self) -> Measurements:
        return _part(Measurements, self._outcome.measurements(), "measurements")

    def cir(
        self,
        *,
        sampling_frequency: float | None = None,
        num_time_steps: int | None = None,
        normalize_delays: bool | None = None,
        device: Place = "cpu",
    ) -> tuple[Any, Any]:
        """The impulse responses' amplitudes, and their delays in seconds, with the axes of Sionna's `cir()`.

        Here and in `cfr` and `taps`, what is not given comes from the scene's `channel`, or its defaults. The results
        are NumPy arrays, or with `device="gpu"`, tensors that stay there.
        """
        keys = self._keys(sampling_frequency, num_time_steps, normalize_delays)
        delays = self._channels.delays(keys["normalize_delays"])
        return self._response("cir", keys, [], device), self._placed(delays, device)

    def cfr(
        self,
        frequencies: ArrayLike | None = None,
        *,
        sampling_frequency: float | None = None,
        num_time_steps: int | None = None,
        normalize_delays: bool | None = None,
        device: Place = "cpu",
    ) -> Any:
        """The responses at frequencies from the carrier, as Sionna's `cfr()`. `save` streams any beyond memory."""
        keys = self._keys(sampling_frequency, num_time_steps, normalize_delays)
        return self._response("cfr", keys, self._frequencies(frequencies).tolist(), device)

    def taps(
        self,
        bandwidth: float | None = None,
        l_min: int | None = None,
        l_max: int | None = None,
        *,
        sampling_frequency: float | None = None,
        num_time_steps: int | None = None,
        normalize_delays: bool | None = None,
        device: Place = "cpu",
    ) -> Any:
        """The samples of the channel within a bandwidth, as Sionna's `taps()`. Time steps are samples unless told."""
        keys = self._keys(sampling_frequency, num_time_steps, normalize_delays)
        if bandwidth is not None:
            keys["bandwidth"] = float(bandwidth)
        keys |= {key: operator.index(tap) for key, tap in (("l_min", l_min), ("l_max", l_max)) if tap is not None}
        if not {"bandwidth", "l_min", "l_max"} <= keys.keys():
            raise _core.InputError("taps need bandwidth, l_min and l_max, here or under the scene's channel.taps")
        if sampling_frequency is None and self._outcome.channel_keys()["num_time_steps"] == 1:
            keys["sampling_frequency"] = keys["bandwidth"]
        return self._response("taps", keys, [], device)

    def tensor(self, name: str, device: Place = "cpu") -> Any:
        """A writable copy of an array, such as `"map.rsrp_dbm"` or `"links.gain_db"`, for DLPack."""
        group, _, member = name.partition(".")
        part = getattr(self, group) if group in ("map", "links", "paths", "measurements") else None
        array = getattr(part, member, None)
        if not isinstance(array, np.ndarray) or array.dtype.kind == "U":
            raise _core.InputError(
                f"the results have no array of numbers named {name!r}; try one such as 'map.rsrp_dbm'"
            )
        return array.copy() if device == "cpu" else self._placed(array, device)

    def save(self, folder: str | os.PathLike[str], *, deepmimo: bool = False) -> list[Path]:
        """Writes the files that the program would, whole or not at all, and returns them.

        With `deepmimo`, the folder is also a scenario for the package of that name.
        """
        return [Path(folder) / name for name in self._outcome.save(Path(folder), deepmimo)]

    @cached_property
    def _channels(self) -> _core.Channels:
        channels = self._outcome.channels()
        # With a channel in the scene, the solve has said so.
        if not self._outcome.has_channel() and (capped := np.count_nonzero(self.links.paths > channels.most_paths)):
            message = (
                f"{capped} link(s) have more than {channels.most_paths} paths (channel.max_paths); "
                "their impulse and frequency responses hold the strongest"
            )
            warnings.warn(SceneWarning(message, "responses_over_limit"), stacklevel=4)
        return channels

    def _keys(self, rate: float | None, steps: int | None, normalize: bool | None) -> dict[str, Any]:
        given: dict[str, Any] = {
            "sampling_frequency": None if rate is None else float(rate),
            "num_time_steps": None if steps is None else operator.index(steps),
            "normalize_delays": None if normalize is None else bool(normalize),
        }
        return self._outcome.channel_keys() | {key: value for key, value in given.items() if value is not None}

    def _frequencies(self, given: ArrayLike | None) -> Doubles:
        keys = self._outcome.channel_keys()
        usual = (np.arange(keys["subcarriers"]) - keys["subcarriers"] // 2) * keys["spacing"]
        frequencies = np.atleast_1d(np.asarray(usual if given is None else given, np.float64))
        if frequencies.ndim != 1 or frequencies.size == 0 or not np.isfinite(frequencies).all():
            raise _core.InputError("frequencies must be one or more finite numbers, in Hz from the carrier")
        return frequencies

    def _gpu(self, device: Place) -> Device:
        if device != "gpu":
            raise _core.InputError(f"the device is 'cpu' or 'gpu', not {device!r}")
        if self._device is None:
            raise _core.InputError("results from a pickle have no GPU")
        return self._device

    def _placed(self, array: NDArray[Any], device: Place) -> NDArray[Any] | Tensor:
        return array if device == "cpu" else self._gpu(device).upload(array)

    def _response(self, kind: str, keys: dict[str, Any], frequencies: list[float], device: Place) -> Any:
        if device == "cpu":
            return self._channels.response(kind, keys, frequencies, None)[0]
        gpu = self._gpu(device)
        with gpu.lock:
            array, shape = self._channels.response(kind, keys, frequencies, gpu.core)
        return Tensor(array, tuple(shape), np.complex64)
