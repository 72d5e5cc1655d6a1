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
CAR_VELOCITIES = {f"car_{n}": [(-1) ** n * (8 + n), n / 4, 0] for n in range(1, 9)}
IN_TIME = {"sampling_frequency": 2e3, "num_time_steps": 6}


def import_sionna():
    """Runs in a process of its own, since Dr.Jit picks its LLVM when it is imported."""
    sys.path.insert(0, str(Path(__file__).parents[2] / "bench/peers"))
    importlib.import_module("sionna_side").find_llvm()
    importlib.import_module("mitsuba").set_variant("llvm_ad_mono_polarized")
    return importlib.import_module("sionna.rt")


def drive_with_sionna(exact, out):
    rt = import_sionna()
    scene = rt.load_scene(rt.scene.simple_street_canyon_with_cars, merge_shapes=False)
    scene.frequency = 3.5e9
    scene.tx_array = rt.PlanarArray(num_rows=1, num_cols=2, horizontal_spacing=3, pattern="iso", polarization="V")
    scene.rx_array = rt.PlanarArray(num_rows=1, num_cols=1, pattern="iso", polarization="V")
    scene.add(rt.Transmitter("tx", position=[-8, 0.5, 1.1], velocity=[3, 0, 0]))
    scene.add(rt.Receiver("rx", position=[9, -0.7, 1.2], velocity=[-5, 1, 0]))
    for name, velocity in CAR_VELOCITIES.items():
        scene.get(name).velocity = velocity
    scene.get("car_2").position += [1.5, 0.3, 0]
    paths = rt.PathSolver()(scene, max_depth=2, refraction=False, synthetic_array=not exact)
    a, tau = paths.cir(**IN_TIME, out_type="numpy")
    cfr = paths.cfr(rt.subcarrier_frequencies(SUBCARRIERS, SPACING_HZ), **IN_TIME, out_type="numpy")
    taps = paths.taps(50e6, -3, 12, **IN_TIME, out_type="numpy")
    shifts = paths.doppler.numpy().ravel()
    np.savez(out, cir_a=a, cir_tau=tau, cfr=cfr, taps=taps, shifts=shifts, xml=rt.scene.simple_street_canyon_with_cars)


def solve_with_sionna(normalize, out):
    rt = import_sionna()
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


def from_sionna(job, setting, folder):
    subprocess.run([sys.executable, __file__, job.__name__, json.dumps(setting), folder / "sionna.npz"], check=True)
    with np.load(folder / "sionna.npz") as file:
        return dict(file)


def misfit(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


@pytest.mark.parametrize("normalize", [True, False])
def test_axes_port_order_and_phase_are_sionnas(rfsim, normalize):
    theirs = from_sionna(solve_with_sionna, normalize, rfsim.folder)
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


@pytest.mark.parametrize("exact", [False, True])
def test_shifts_and_channels_in_time_are_sionnas_among_moving_cars(rfsim, exact):
    theirs = from_sionna(drive_with_sionna, exact, rfsim.folder)
    objects = {name: {"velocity": velocity} for name, velocity in CAR_VELOCITIES.items()}
    objects["car_2"]["offset"] = [1.5, 0.3, 0]
    antenna = {"azimuth": 90, "array": {"cols": 2, "col_spacing": 3}}
    channel = {"subcarriers": SUBCARRIERS, "spacing": SPACING_HZ, "max_paths": 50, "exact_arrays": exact}
    rfsim.run(
        {
            "frequency": 3.5e9,
            "geometry": [{"file": str(theirs["xml"])}],
            "objects": objects,
            "transmitters": [{"position": [-8, 0.5, 1.1], "velocity": [3, 0, 0], "antenna": antenna}],
            "receivers": [{"position": [9, -0.7, 1.2], "velocity": [-5, 1, 0]}],
            "channel": channel | IN_TIME | {"taps": {"bandwidth": 50e6, "l_min": -3, "l_max": 12}},
            "solver": {"rays": 1e6, "max_depth": 2, "transmission": False, "diffraction": False, "over_roof": False},
        }
    )
    assert rfsim.array("cir_tau").shape[:-1] == theirs["cir_tau"].shape[:-1]
    for name in ("cfr", "taps"):
        assert misfit(rfsim.array(name), theirs[name]) < 1e-3
    if not exact:
        shifts = sorted(float(path["doppler_hz"]) for path in rfsim.table("paths"))
        assert shifts == pytest.approx(np.sort(theirs["shifts"]), abs=0.01)
        assert np.abs(shifts).max() > 8.1 / 299792458 * 3.5e9  # More than the devices alone could cause.


if __name__ == "__main__":
    globals()[sys.argv[1]](json.loads(sys.argv[2]), sys.argv[3])
