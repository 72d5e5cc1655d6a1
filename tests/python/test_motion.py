"""Objects, time steps, and data sets."""

import json
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import rfsim

ROOT = Path(__file__).resolve().parents[2]
WAVELENGTH = 299792458 / 3.5e9
CRATE = {"box": {"min": [0, 0, 0], "max": [3, 3, 3]}, "material": "wood"}


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))


def trucks_echo(results):
    paths = results.paths
    return max(paths.doppler_hz[(paths.rx == 0) & (paths.interactions == "R")])


def assert_same_paths(a, b):
    assert np.array_equal(a.paths.gain_db, b.paths.gain_db)
    assert np.array_equal(a.paths.doppler_hz, b.paths.doppler_hz)


def test_an_oncoming_truck_shifts_its_echo_wherever_it_is_moved(street, backend):
    simulator = rfsim.Simulator(street, backend=backend)
    assert trucks_echo(simulator.solve()) == pytest.approx(2 * 15 / WAVELENGTH, abs=0.1)
    simulator.move_object("truck", offset=[1, 0, 0])
    simulator.move_object("truck", [2, 0, 0], velocity=[-5, 0, 0])
    assert simulator.objects["truck"].tolist() == [[23, -2, 0.3], [29, 2, 4]]
    assert trucks_echo(simulator.solve()) == pytest.approx(2 * 5 / WAVELENGTH, abs=0.1)
    simulator.update({"geometry.truck.velocity": [-1, 0, 0]})
    assert trucks_echo(simulator.solve()) == pytest.approx(2 / WAVELENGTH, abs=0.1)
    simulator.remove_object("truck")
    assert trucks_echo(simulator.solve()) == 0


def test_changes_in_code_survive_updates_and_are_in_the_scene(street, backend):
    simulator = rfsim.Simulator(street, backend=backend)
    simulator.add_object("crate 1.5", **CRATE, position={"x": -20, "y": -3, "height": 0})
    simulator.add_object("gone", **CRATE, offset=[-5, -9, 0])
    simulator.add_object(
        "sail", vertices=np.eye(3) * 6, triangles=np.array([[0, 1, 2]]), material="glass", offset=[-9, -9, 1]
    )
    simulator.move_object("crate 1.5", rotation=30)
    simulator.move_object("house", offset=[0, 2, 0])
    simulator.remove_object("gone")
    simulator.set_receivers(
        np.array([[-6, 1, 1], [9, -4, 2]]), velocities=[[1, 0, 0], [0, 0, 0]], antenna={"pattern": "dipole"}
    )
    before = simulator.solve()
    simulator.update({"transmitters.mast.power": 20})
    assert_same_paths(simulator.solve(), before)
    assert_same_paths(rfsim.Simulator(simulator.scene, backend=backend).solve(), before)
    assert sorted(simulator.objects) == ["crate 1.5", "ground", "house", "sail", "truck"]
    assert simulator.scene["receivers"][1]["antenna"]["pattern"] == "dipole"


def test_mistakes_are_named_and_change_nothing(street):
    simulator = rfsim.Simulator(street, backend="cpu")
    simulator.remove_object("house")
    scene = simulator.scene
    for words, call in {
        "did you mean 'truck'": lambda: simulator.move_object("truk", [1, 0, 0]),
        "has been removed": lambda: simulator.move_object("house", [1, 0, 0]),
        "offset must be 3 numbers": lambda: simulator.move_object("truck", [1, 0]),
        "offset: nan is out of range": lambda: simulator.move_object("truck", [np.nan, 0, 0]),
        "named 'truck' already": lambda: simulator.add_object("truck", **CRATE),
        "needs a file": lambda: simulator.add_object("new", material="wood"),
        "triangles.*out of range": lambda: simulator.add_object("new", vertices=np.eye(3), triangles=[[0, 1, 3]]),
        "N x 3 numbers": lambda: simulator.set_receivers([1, 2, 3]),
        "velocities must be 1 x 3": lambda: simulator.set_receivers([[1, 2, 3]], np.zeros((2, 3))),
        "from 0 on": lambda: simulator.solve(time=-1),
        "no transmitter, receiver or object is named 'house'": lambda: simulator.update(
            {"transmitters.mast.antenna.look_at": "house"}
        ),
    }.items():
        with pytest.raises(rfsim.InputError, match=words):
            call()
    assert simulator.scene == scene


def test_time_steps_are_solves_at_those_times_and_are_saved(street, backend, tmp_path):
    street |= {"time": {"steps": 3, "step": "200 ms"}, "channel": {"subcarriers": 4}, "map": {"size": 40, "cell": 8}}
    simulator = rfsim.Simulator(street, backend=backend)
    results = simulator.solve()
    assert len(results.steps) == 3
    assert_same_paths(results.steps[2], simulator.solve(time=0.4))
    assert_same_paths(results, simulator.solve())
    results.save(tmp_path)
    assert np.array_equal(np.load(tmp_path / "steps_cfr.npy"), [step.cfr() for step in results.steps])
    assert np.array_equal(np.load(tmp_path / "steps_rsrp_dbm.npy")[1], results.steps[1].map.rsrp_dbm, equal_nan=True)
    simulator.move_object("truck", [-6, 0, 0])
    assert np.allclose(simulator.solve().paths.delay_ns, results.steps[2].paths.delay_ns)


def test_without_a_channel_responses_take_its_defaults(street):
    simulator = rfsim.Simulator(street, {"materials.brick.scattering": 0.4}, backend="cpu")
    results = simulator.solve()
    with pytest.warns(rfsim.SceneWarning, match="more than 25 paths"):
        found = *results.cir(), results.cfr()
    simulator.update({"channel": {}})
    with pytest.warns(rfsim.SceneWarning, match="more than 25 paths"):
        asked = simulator.solve()
    assert all(np.array_equal(one, other) for one, other in zip(found, (*asked.cir(), asked.cfr()), strict=True))


def test_steps_that_cannot_fit_are_refused_at_once(street):
    street |= {"map": {"size": 2000, "cell": 1}, "time": {"steps": 100_000, "step": 1}}
    with pytest.raises(rfsim.InputError, match="100000 time steps need over"):
        rfsim.Simulator(street, backend="cpu").solve(progress=pytest.fail)


@pytest.mark.filterwarnings("ignore::rfsim.SceneWarning")
def test_saved_steps_never_replace_a_table_that_the_scene_reads(street, tmp_path):
    street["time"] = {"steps": 3, "step": 0.1}
    rfsim.Simulator(street, backend="cpu").solve().save(tmp_path)
    assert len((tmp_path / "steps_receivers.csv").read_text().splitlines()) == 1 + 3 * 2
    street["transmitters"] = {"file": tmp_path / "transmitters.csv", "ignore": "index"}
    results = rfsim.Simulator(street, backend="cpu").solve()
    with pytest.raises(rfsim.InputError, match="which this run reads"):
        results.save(tmp_path)


def test_responses_in_time_have_sionnas_axes_without_a_channel_in_the_scene(street):
    results = rfsim.Simulator(street, backend="cpu").solve()
    a, tau = results.cir(sampling_frequency=1e4, num_time_steps=50)
    assert a.shape == (2, 1, 1, 1, 25, 50)
    shifts = np.angle(a[0, 0, 0, 0, : results.links.paths[0, 0], 1] / a[0, 0, 0, 0, : results.links.paths[0, 0], 0])
    assert shifts / (2 * np.pi) * 1e4 == pytest.approx(results.paths.doppler_hz[results.paths.rx == 0], abs=0.01)
    cfr = results.cfr([-1e6, 3e6], sampling_frequency=1e4, num_time_steps=50)
    assert cfr[1, 0, 0, 0, 7, 1] == pytest.approx(a[1, 0, 0, 0, :, 7] @ np.exp(-6e6j * np.pi * tau[1, 0]), rel=1e-4)
    assert results.taps(1e8, -3, 20, num_time_steps=2).shape == (2, 1, 1, 1, 2, 24)
    for words, call in {
        "need bandwidth": results.taps,
        "l_max": lambda: results.taps(1e6, 3, 2),
        "num_time_steps": lambda: results.cir(num_time_steps=-1),
        "come from the CPU": lambda: results.cfr([0], device="gpu"),
    }.items():
        with pytest.raises(rfsim.InputError, match=words):
            call()


def test_results_pickle(street):
    street |= {"time": {"steps": 2, "step": 1}, "channel": {"subcarriers": 4}, "map": {"size": 40, "cell": 8}}
    results = rfsim.Simulator(street, backend="cpu").solve()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(results))))
    assert copy.summary == results.summary
    assert np.array_equal(copy.path_gain, results.path_gain)
    assert_same_paths(copy.steps[1], results.steps[1])
    assert np.array_equal(copy.taps(1e7, 0, 3, num_time_steps=2), results.taps(1e7, 0, 3, num_time_steps=2))
    assert np.array_equal(np.from_dlpack(copy.tensor("links.gain_db")), results.links.gain_db)


def test_tensors_stay_on_the_gpu(street, gpu):
    torch = pytest.importorskip("torch")
    results = rfsim.Simulator(street | {"channel": {}, "map": {"size": 40}}, backend=gpu).solve()
    cfr = torch.from_dlpack(results.cfr(device="gpu"))
    a, tau = map(torch.from_dlpack, results.cir(device="gpu"))
    server = torch.from_dlpack(results.tensor("map.best_server", "gpu"))
    wanted = results.cfr(), *results.cir(), results.map.best_server
    del results
    for tensor, array in zip((cfr, a, tau, server), wanted, strict=True):
        assert tensor.is_cuda
        assert np.allclose(tensor.cpu().numpy(), array, rtol=1e-5, atol=1e-5 * np.abs(array).max())


def test_deepmimo_loads_the_export_and_builds_the_same_channels(street, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    street["transmitters"][0]["antenna"] = {"azimuth": 90, "array": {"cols": 4}}
    street |= {"receivers": [[-20, -6, 1], [-12, 3, 1.5]], "channel": {"subcarriers": 8, "normalize_delays": False}}
    results = rfsim.Simulator(street, backend="cpu").solve()
    results.save("deepmimo_scenarios/street", deepmimo=True)
    assert json.loads(Path("deepmimo_scenarios/street/params.json").read_text())["rt_params"]["frequency"] == 3.5e9
    strongest = np.load("deepmimo_scenarios/street/power_t000_tx000_r001.npy")[1, 0]
    assert strongest == pytest.approx(20 * np.log10(WAVELENGTH / (4 * np.pi * np.linalg.norm([12, 3, 0.5]))), abs=0.2)

    deepmimo = pytest.importorskip("deepmimo")
    data = deepmimo.load("street")
    assert data.los.tolist() == [1, 1]
    assert [each.name for each in data.scene.objects] == ["house", "truck", "ground"]
    settings = deepmimo.ChannelParameters()
    settings.bs_antenna.shape = [4, 1]
    settings.ofdm.subcarriers, settings.ofdm.selected_subcarriers, settings.ofdm.bandwidth = 16, np.arange(16), 16e6
    theirs = data.compute_channels(settings)[:, 0] * np.sqrt(16)
    # Its array is measured from its first element, and ours from its middle.
    street["transmitters"][0]["antenna"]["array"] = {"positions": [[0, y / 2, 0] for y in range(4)]}
    ours = rfsim.Simulator(street, backend="cpu").solve().cfr(np.arange(16) * 1e6)[:, 0, 0, :, 0]
    assert np.linalg.norm(theirs - ours) < 1e-3 * np.linalg.norm(ours)


@pytest.mark.filterwarnings("ignore::rfsim.SceneWarning")
def test_the_mobility_example():
    script = example("mobility.py")
    street = script["open_street"]()
    gains = script["gains_over_seconds"](street)
    assert min(gains) < gains[0] - 10 < gains[-1] - 5  # The bus comes and goes.
    walking = 1.4 * 11 / np.linalg.norm([11, 16, 2.5]) / WAVELENGTH
    assert script["strongest_shift_hz"](street.solve(time=0)) == pytest.approx(walking, abs=2)
    with_shifts, without = script["short_cut_errors"](street, 1, 20)
    assert with_shifts < 0.05 < 0.3 < without


@pytest.mark.filterwarnings("ignore:no GPU")
def test_the_scene_editing_example():
    behind, metal, wood, turned, aside, free = (gain for _, gain in example("scene_editing.py")["edits"]())
    assert metal == pytest.approx(20 * np.log10(299792458 / 28e9 / (4 * np.pi * 2 * np.hypot(30, 25))), abs=0.1)
    assert metal > wood + 5 > turned + 20
    assert turned > behind  # The sign's edges still diffract round the tower.
    assert aside > free > metal


@pytest.mark.filterwarnings("ignore::rfsim.SceneWarning")
def test_the_radio_maps_example(tmp_path):
    results = example("radio_maps.py")["make_data_set"](tmp_path)
    assert results.cfr().shape == (10, 2, 3, 16, 1, 64)
    assert np.mean(results.links.power_dbm.argmax(axis=0) == 0) >= 0.8
    heights = np.load(tmp_path / "building_height_m.npy")
    assert np.array_equal(heights > 1.5, results.map.indoor)
