"""Recovers the permittivities of five materials from channels.

    python examples/learning_materials.py

The channels are synthetic: the same room with the true values, plus noise. Paths are found once; each step of the fit
evaluates and differentiates them. It needs only NumPy. docs/gradients.md shows a step with PyTorch.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rfsim

TRUE = {"floor": 6.5, "ceiling": 2.2, "north": 4.4, "south": 3.1, "ends": 8.0}
FIRST_GUESS = 5.0
NOISE_DB = -30
SHEETS = [
    ("floor", [0, 0, 0], [12, 8, 0]),
    ("ceiling", [0, 0, 3], [12, 8, 3]),
    ("north", [0, 8, 0], [12, 8, 3]),
    ("south", [0, 0, 0], [12, 0, 3]),
    ("ends", [0, 0, 0], [0, 8, 3]),
    ("ends", [12, 0, 0], [12, 8, 3]),
]
KEYS = [f"materials.{name}.permittivity" for name in TRUE]


def find_room_paths(dice: np.random.Generator) -> rfsim.FoundPaths:
    scene = {
        "frequency": "3.5 GHz",
        "geometry": [{"box": {"min": low, "max": high}, "material": name} for name, low, high in SHEETS],
        "materials": {name: {"permittivity": FIRST_GUESS, "conductivity": 0.05, "thickness": np.inf} for name in TRUE},
        "transmitters": [{"position": [3, 2.5, 2.2], "antenna": {"polarization": "VH"}}],
        "receivers": dice.uniform([1, 1, 0.8], [11, 7, 1.8], (20, 3)),
        "channel": {"subcarriers": 64, "spacing": "2 MHz", "max_paths": 100},
        "solver": {"rays": 1e5, "max_depth": 3},
    }
    return rfsim.Simulator(scene).find_paths()


def as_real(response: NDArray[Any]) -> NDArray[np.float64]:
    return np.concatenate([response.real.ravel(), response.imag.ravel()]).astype(np.float64)


def fit(paths: rfsim.FoundPaths, measured: NDArray[Any]) -> NDArray[np.float64]:
    """Gauss-Newton steps on the logarithm of permittivity - 1, which keeps each above that of air."""
    values = np.full(len(KEYS), FIRST_GUESS)
    for _ in range(8):
        derivatives = paths.differentiate(KEYS, dict(zip(KEYS, values, strict=True)))
        slopes = np.column_stack([as_real(column) for column in derivatives.jacobian("cfr").values()]) * (values - 1)
        step = np.linalg.lstsq(slopes, as_real(measured - derivatives.results.cfr()), rcond=None)[0]
        values = 1 + (values - 1) * np.exp(step.clip(-1, 1))
    return values


def recover() -> dict[str, float]:
    dice = np.random.default_rng(1)
    paths = find_room_paths(dice)
    clean = paths.evaluate(dict(zip(KEYS, TRUE.values(), strict=True))).cfr()
    noise = (
        dice.normal(size=(*clean.shape, 2)) @ [1, 1j] * np.sqrt(np.mean(np.abs(clean) ** 2) * 10 ** (NOISE_DB / 10) / 2)
    )
    return dict(zip(TRUE, fit(paths, clean + noise).tolist(), strict=True))


if __name__ == "__main__":
    for material, value in recover().items():
        print(f"{material:8} {value:6.3f}, truly {TRUE[material]}")
