"""The installed package."""

import ast
import csv
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import rfsim

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(sys.executable).parent / "rfsim"
WALL = "v 20 -50 0\nv 20 50 0\nv 20 50 40\nv 20 -50 40\nf 1 2 3 4\n"


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wall.obj").write_text(WALL)
    return {
        "frequency": 3.5e9,
        "geometry": [{"file": "wall.obj", "up": "z", "material": "concrete"}],
        "transmitters": [{"name": "mast", "position": [0, 0, 10]}],
        "receivers": [{"name": "near", "position": [-30, 0, 10]}, {"name": "behind", "position": [40, 0, 10]}],
        "channel": {"subcarriers": 16},
        "map": {"center": [0, 0], "size": [100, 60], "cell": 5},
        "solver": {"rays": 3e5, "diffraction": False, "over_roof": False},
    }


def on_cpu(scene, overrides=None):
    return rfsim.Simulator(scene, overrides, backend="cpu")


def run_program(scene):
    Path("scene.yaml").write_text(json.dumps(scene))
    return subprocess.run([PROGRAM, "scene.yaml", "--backend", "cpu"], capture_output=True, text=True)


def test_results_equal_the_programs(scene):
    assert run_program(scene).returncode == 0
    results = on_cpu(scene).solve()
    for name in ("path_gain", "path_gain_error_db", "best_server", "sinr_db", "indoor"):
        assert np.array_equal(getattr(results.map, name), np.load(f"out/{name}.npy"), equal_nan=True)
    assert results.map.extent == (-50, 50, -30, 30)
    for array, name in zip((*results.cir(), results.cfr()), ("cir_a", "cir_tau", "cfr"), strict=True):
        assert np.array_equal(array, np.load(f"out/{name}.npy"))
    rows = list(csv.DictReader(Path("out/paths.csv").read_text().splitlines()))
    assert list(results.paths.interactions) == [row["interactions"] for row in rows] == ["LOS", "R", "T"]
    assert results.paths.gain_db == pytest.approx([float(row["gain_db"]) for row in rows], abs=0.01)
    assert results.paths.points(1) == pytest.approx(np.array([[20, 0, 10]]), abs=1e-3)
    assert results.links.line_of_sight.tolist() == [[True, False]]
    saved = results.save("saved")
    assert [file.name for file in saved] == json.loads(Path("out/summary.json").read_text())["files"]


def test_changes_need_no_reloading_and_equal_a_fresh_start(scene):
    fresh = on_cpu(scene, {"transmitters.mast.position": [-5, 5, 12], "materials.concrete.thickness": 0.3}).solve()
    simulator = on_cpu(scene)
    first = simulator.solve()
    kept = first.path_gain.copy()
    Path("wall.obj").write_text("no longer a mesh")
    simulator.move_transmitter("mast", np.array([-5, 5, 12]))
    simulator.set_material("concrete", thickness=np.float64(0.3))
    changed = simulator.solve()
    assert np.array_equal(changed.path_gain, fresh.path_gain)
    assert changed.summary["timing_ms"]["build"] == first.summary["timing_ms"]["build"]
    assert changed.links.gain_db[0, 1] < first.links.gain_db[0, 1] - 10
    assert np.array_equal(first.path_gain, kept)
    simulator.set_material("concrete", thickness=float("inf"))
    assert simulator.solve().links.paths[0, 1] == 0


@pytest.mark.parametrize(
    "change",
    [
        {"map.size": [400, 400]},
        {"map.center": [5, 5]},
        {"atmosphere.temperature": 30},
        {"transmitters.mast.antenna.pattern": "dipole"},
        {"transmitters.mast.position.height": 20},
    ],
)
def test_an_update_is_the_same_override_on_a_new_simulator(scene, change):
    mast = {"name": "mast", "position": {"x": 0, "y": 0, "height": 10}, "antenna": {"pattern": "sector"}}
    scene |= {"frequency": "60 GHz", "transmitters": [mast], "geometry": []}
    simulator, fresh = on_cpu(scene), on_cpu(scene, change)
    simulator.update(change)
    assert simulator.scene == fresh.scene != on_cpu(scene).scene
    assert np.array_equal(simulator.solve().links.gain_db, fresh.solve().links.gain_db)


def test_an_integer_is_an_index_and_a_string_any_name(scene):
    names = ["1", "2", "St. Anne", "*", 'a="b"[0]']
    simulator = on_cpu(scene | {"transmitters": [{"name": name, "position": [0, 0, 9]} for name in names]})
    for height, name in enumerate(names, 10):
        simulator.move_transmitter(name, [0, 0, height])
    simulator.move_transmitter(np.int64(1), [0, 0, 50])
    assert [transmitter["position"][2] for transmitter in simulator.scene["transmitters"]] == [10, 50, 12, 13, 14]


def test_arrays_outlive_their_results(scene):
    gain = on_cpu(scene).solve().path_gain
    copy = gain.copy()
    on_cpu(scene, {"transmitters.0.position": [9, 9, 9]}).solve()
    assert np.array_equal(gain, copy)


def test_errors_are_the_programs(scene):
    simulator = on_cpu(scene)
    with pytest.raises(rfsim.InputError, match="did you mean 'rays'"):
        simulator.update({"solver.seed": 5, "solver.ray": 1})
    assert simulator.scene["solver"]["seed"] == 0
    with pytest.raises(rfsim.InputError, match="no measurements"):
        _ = simulator.solve().measurements
    with pytest.raises(rfsim.InputError, match="auto, cpu or gpu"):
        rfsim.Simulator(scene, backend="cuda")
    done = run_program(scene | {"frequncy": 1})
    with pytest.raises(rfsim.InputError) as error:
        on_cpu("scene.yaml")
    assert done.stderr == f"rfsim: {error.value}\n"


def test_a_warning_is_given_once(scene):
    simulator = on_cpu(scene, {"frequency": "923 MHz"})
    with pytest.warns(rfsim.SceneWarning, match="concrete") as caught:
        simulator.solve()
    assert caught[0].message.kind == "material_extrapolated"
    assert "concrete" in simulator.solve().warnings[0]


def test_other_threads_run_and_ctrl_c_stops_a_solve(scene):
    simulator = on_cpu(scene, {"solver.rays": 1e12})
    started = time.monotonic()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        simulator.solve()
    assert time.monotonic() - started < 20
    simulator.update({"solver.rays": 3e5})
    shares = []
    assert np.array_equal(simulator.solve(shares.append).path_gain, on_cpu(scene).solve().path_gain)
    assert shares and shares == sorted(shares)


def test_ctrl_c_does_not_wait_for_a_step_that_cannot_be_stopped():
    steps, release, order = rfsim._background.Steps(), threading.Event(), []

    def stubborn():
        os.kill(os.getpid(), signal.SIGINT)
        release.wait(20)
        order.append("given up")

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        steps.run(stubborn)
    assert order == []
    threading.Timer(0.1, release.set).start()
    steps.run(order.append, "next")
    assert order == ["given up", "next"]


def write_drive_test(level_at):
    points = np.random.default_rng(1).uniform(-500, 500, (50, 2))
    measured = level_at(np.hypot(*points.T))
    np.savetxt("drive.csv", np.column_stack([points, measured]), delimiter=",", header="x,y,value", comments="")
    return measured


def test_calibration_keeps_the_fitted_scene(scene):
    measured = write_drive_test(lambda distance: 30 - 7 - 20 * np.log10(4 * np.pi * distance * 3.5e9 / 299792458))
    free_space = {key: scene[key] for key in ("frequency", "transmitters")}
    simulator = on_cpu(free_space | {"geometry": [], "measurements": {"file": "drive.csv", "height": 10}})
    results = simulator.calibrate({"clutter": None, "floor": None})
    assert results.measurements.predicted_dbm == pytest.approx(measured, abs=0.05)
    assert simulator.scene["transmitters"][0]["power"] == pytest.approx(23, abs=0.05)


def test_each_calibration_warns_of_its_own_result_and_not_again_of_the_scene(scene):
    write_drive_test(lambda distance: -20 - 20 * np.log10(distance))
    scene["measurements"] = {"file": "drive.csv", "height": 10}
    simulator = on_cpu(scene, {"frequency": "923 MHz"})
    issued = []
    for _ in range(2):
        with pytest.warns(rfsim.SceneWarning) as caught:
            simulator.calibrate({"clutter": (0.01, 0.02)})
        issued.append({str(each.message): each.message.kind for each in caught})
    on_bound = [{text for text in warned if "clutter ended on its bound" in text} for warned in issued]
    assert on_bound[0] and on_bound[1] == on_bound[0]
    assert ["material_extrapolated" in warned.values() for warned in issued] == [True, False]


@pytest.mark.filterwarnings("ignore::rfsim.SceneWarning")
def test_the_example_finds_the_middle_of_an_empty_map(scene):
    empty = {key: scene[key] for key in ("frequency", "transmitters")} | {"geometry": []}
    empty["transmitters"][0]["power"] = 27
    Path("scene.yaml").write_text(json.dumps(empty | {"map": {"center": [300, 0], "size": [400, 400]}}))
    site, percent = runpy.run_path(str(ROOT / "examples/best_site.py"))["search"](Path("scene.yaml"))
    assert site == pytest.approx((300, 0), abs=15)
    # To an RSRP of -90 dBm, with NR's 51 resource blocks.
    reach_m = 299792458 / 3.5e9 / (4 * np.pi) * 10 ** ((27 + 90) / 20) / np.sqrt(12 * 51)
    assert percent == pytest.approx(100 * np.pi * (reach_m**2 - 38.5**2) / 400**2, abs=1)


def test_the_installed_stub_names_what_the_module_has():
    def assert_same_names(body, runtime):
        stubs = {node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
        assert {name for name in stubs if name[0] != "_"} == {name for name in vars(runtime) if name[0] != "_"}
        for name, node in stubs.items():
            if isinstance(node, ast.ClassDef):
                assert_same_names(node.body, getattr(runtime, name))

    package = Path(rfsim.__file__).parent
    assert (package / "py.typed").exists()
    assert_same_names(ast.parse((package / "_core.pyi").read_text()).body, rfsim._core)


def test_the_expected_level_is_beside_the_traced_one(scene):
    scene["geometry"].append({"ground": True})
    scene["transmitters"][0]["position"] = [0, 0, 30]  # Within the median's range of masts.
    scene["receivers"][0]["position"] = [-300, 0, 1.5]
    simulator = on_cpu(scene)
    traced = simulator.solve()
    assert traced.map.expected_gain is None
    simulator.update({"prediction": "expected"})
    expected = simulator.solve()
    assert np.array_equal(expected.path_gain, traced.path_gain)
    assert expected.map.power_dbm == pytest.approx(30 + 10 * np.log10(expected.map.expected_gain[0]), abs=1e-3)
    assert expected.map.prediction_error_db.min() >= 4
    assert expected.links.expected_gain_db[0, 0] == pytest.approx(traced.links.gain_db[0, 0], abs=0.01)
    simulator.update({"blend.in_sight": 1})
    assert simulator.solve().links.expected_gain_db[0, 0] < traced.links.gain_db[0, 0] - 3
    simulator.update({"clutter": "town"})
    assert simulator.solve().links.gain_db[0, 0] < traced.links.gain_db[0, 0] - 3


@pytest.fixture
def network():
    antenna = {"pattern": "sector", "downtilt": 0}
    mast = [{"position": [0, 0, 20], "antenna": antenna | {"azimuth": 120 * i}} for i in range(3)]
    return {
        "frequency": 3.5e9,
        "geometry": [{"ground": {"size": 400}}],
        "transmitters": [*mast, {"position": [50, 50, 20], "frequency": 1.8e9}],
        "map": {"size": 200, "cell": 10, "heights": [1.5, 8]},
        "solver": {"rays": 2e4},
    }


def test_a_retilt_traces_nothing_and_equals_a_new_simulator(network):
    simulator, change = on_cpu(network), {"transmitters[1].antenna.downtilt": 9}
    before = simulator.solve()
    assert simulator.solve().summary["rays"] == before.summary["rays"]
    simulator.update(change)
    after = simulator.solve()
    assert after.summary["rays"] == 0
    assert np.array_equal(after.map.sinr_db, on_cpu(network, change).solve().map.sinr_db)
    assert not np.array_equal(after.path_gain[1], before.path_gain[1])


def test_heights_and_bands_are_maps_and_layers_may_be_left_out(network):
    results = on_cpu(network, {"map.per_transmitter": False}).solve()
    assert list(results.maps) == [1.5, 8]
    assert np.all(results.maps[8].bands[1.8e9].best_server == 3)
    assert [results.map.bands[band].overlap.max() > 1 for band in (1.8e9, 3.5e9)] == [False, True]
    assert results.map.path_gain.shape == (0, 20, 20)
    with pytest.raises(rfsim.InputError, match="per_transmitter"):
        _ = results.path_gain


def test_the_simulator_keeps_the_optimised_scene(network):
    simulator = on_cpu(network, {"transmitters[3].frequency": 3.5e9})
    optimised = simulator.optimize()
    found = optimised.summary["optimization"]
    assert found["score_after"] > found["score_before"]
    assert np.array_equal(simulator.solve().map.sinr_db, optimised.map.sinr_db)
    simulator.update({"network.load": 0.5})
    assert any(each["antenna"]["downtilt"] > 0 for each in simulator.scene["transmitters"])


def test_a_trace_is_watched_step_by_step_and_ends_with_the_bytes_of_a_solve(scene, backend):
    scene["transmitters"].append({"name": "second", "position": [-20, 10, 5]})
    simulator = rfsim.Simulator(scene, backend=backend)
    whole = simulator.solve()
    trace = simulator.trace()
    seen = []
    while trace.advance():
        seen.append((trace.accuracy().rays, trace.layers()))
    assert [rays for rays, _ in seen] == sorted({rays for rays, _ in seen})
    first, last = seen[0][1], seen[-1][1]
    assert first.path_gain[0].any() and not first.path_gain[1].any()
    assert np.nanmean(first.rsrp_dbm) < np.nanmean(last.rsrp_dbm)
    results = trace.finish()
    for layer in ("path_gain", "path_gain_error_db", "sinr_db", "best_server"):
        wanted = getattr(whole.map, layer).tobytes()
        assert getattr(last, layer).tobytes() == getattr(results.map, layer).tobytes() == wanted
    assert results.links.gain_db.tobytes() == whole.links.gain_db.tobytes()
    with pytest.raises(rfsim.InputError, match="has ended"):
        trace.advance()
