"""The channel arrays against those of Sionna RT, value by value. Skipped where it is not installed."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("sionna"), reason="sionna-rt is not installed")

SUBCARRIERS, SPACING_HZ = 16, 480e3
PANEL = {"pattern": "tr38901", "polarization": "cross", "array": {"rows": 2, "cols": 3}}
HANDSET = {"pattern": "dipole", "polarization": "VH", "array": {"rows": 2, "cols": 2}}
TRANSMITTERS = [
    {"name": "west", "position": [-45, 2, 12], "antenna": PANEL | {"azimuth": 80, "downtilt": 10}},
    {"name": "east", "position": [50, -3, 16], "antenna": PANEL | {"azimuth": 260, "downtilt": 5, "roll": 15}},
]
RECEIVERS = [
    {"name": "a", "position": [5, -2, 1.5], "antenna": HANDSET | {"azimuth": 30}},
    {"name": "b", "position": [-12, 4, 2.5], "antenna": HANDSET | {"azimuth": 200, "downtilt": -20, "roll": 40}},
    {"name": "c", "position": [28, 1, 1.2], "antenna": HANDSET | {"azimuth": 90}},
]


def solve_with_sionna(normalize, out):
    """Runs in a process of its own, since Dr.Jit picks its LLVM when it is imported."""
    sys.path.insert(0, str(Path(__file__).parents[2] / "bench/peers"))
    importlib.import_module("sionna_side").find_llvm()
    importlib.import_module("mitsuba").set_variant("llvm_ad_mono_polarized")
    rt = importlib.import_module("sionna.rt")
    scene = rt.load_scene(rt.scene.simple_street_canyon)
    scene.frequency = 3.5e9
    scene.tx_array = rt.PlanarArray(num_rows=2, num_cols=3, pattern="tr38901", polarization="cross")
    scene.rx_array = rt.PlanarArray(num_rows=2, num_cols=2, pattern="dipole", polarization="VH")
    for kind, devices in ((rt.Transmitter, TRANSMITTERS), (rt.Receiver, RECEIVERS)):
        for device in devices:
            antenna = device["antenna"]
            angles = np.radians([90 - antenna["azimuth"], antenna.get("downtilt", 0), antenna.get("roll", 0)])
            scene.add(kind(device["name"], position=device["position"], orientation=angles.tolist()))
    paths = rt.PathSolver()(scene, max_depth=2, refraction=False, samples_per_src=200_000)
    a, tau = paths.cir(normalize_delays=normalize, out_type="numpy")
    cfr = paths.cfr(rt.subcarrier_frequencies(SUBCARRIERS, SPACING_HZ), normalize_delays=normalize, out_type="numpy")
    np.savez(out, a=a, tau=tau, cfr=cfr, xml=rt.scene.simple_street_canyon)


def misfit(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


@pytest.mark.parametrize("normalize", [True, False])
def test_axes_port_order_and_phase_are_sionnas(rfsim, normalize):
    subprocess.run([sys.executable, __file__, json.dumps(normalize), rfsim.folder / "sionna.npz"], check=True)
    with np.load(rfsim.folder / "sionna.npz") as file:
        theirs = dict(file)
    channel = {"subcarriers": SUBCARRIERS, "spacing": SPACING_HZ, "max_paths": theirs["tau"].shape[-1]}
    rfsim.run(
        {
            "frequency": 3.5e9,
            "geometry": [{"file": str(theirs["xml"])}],
            "transmitters": TRANSMITTERS,
            "receivers": RECEIVERS,
            "channel": channel | {"normalize_delays": normalize},
            "solver": {"rays": 2e5, "max_depth": 2, "transmission": False, "diffraction": False, "over_roof": False},
        }
    )
    a, tau, cfr = map(rfsim.array, ("cir_a", "cir_tau", "cfr"))
    for ours, name in ((a, "a"), (tau, "tau"), (cfr, "cfr")):
        assert (ours.shape, ours.dtype) == (theirs[name].shape, theirs[name].dtype)

    # Sionna's paths are in no order, and its single precision leaves up to 0.001 rad of phase over these distances.
    for rx, tx in np.ndindex(tau.shape[:2]):
        order = np.argsort(np.where(theirs["tau"][rx, tx] < 0, np.inf, theirs["tau"][rx, tx]))
        assert tau[rx, tx] == pytest.approx(theirs["tau"][rx, tx, order], abs=1e-11)
        assert misfit(a[rx, :, tx], theirs["a"][rx, :, tx][:, :, order]) < 5e-4
        assert misfit(cfr[rx, :, tx], theirs["cfr"][rx, :, tx]) < 5e-4


if __name__ == "__main__":
    solve_with_sionna(json.loads(sys.argv[1]), sys.argv[2])
