"""Found paths, evaluated and differentiated by the keys of a scene."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import rfsim

ROOT = Path(__file__).resolve().parents[2]
VALUES = {
    "materials.concrete.permittivity": 5.0,
    "materials.brick.thickness": 0.12,
    "materials.brick.conductivity": 0.03,
    "transmitters.mast.antenna.downtilt": 6.0,
    "receivers.*.antenna.roll": 20.0,
}
WEIGHTS = "transmitters[0].antenna.weights"


@pytest.fixture
def paths(street, backend):
    antenna = {"pattern": "tr38901", "azimuth": -40, "array": {"rows": 2}, "weights": [1, 0.5j]}
    street["transmitters"][0]["antenna"] = antenna
    street["geometry"][0]["material"] = "concrete"
    street["receivers"] = [{"position": [-9, 5, 1], "velocity": [3, 0, 0]}, {"position": [-12, 3, 1.5]}]
    street["solver"]["pruning"] = np.inf
    street["channel"] = {"subcarriers": 3, "spacing": 5e6, "max_paths": 150}
    return rfsim.Simulator(street, backend=backend).find_paths()


def difference(paths, key, read, values=VALUES):
    step = 1e-3 * values[key]
    above, below = (read(paths.evaluate(values | {key: values[key] + side * step})) for side in (1, -1))
    return (above - below) / (2 * step)


def misfit(ours, wanted):
    return np.linalg.norm(ours - wanted) / np.linalg.norm(wanted)


def test_evaluating_is_a_solve_that_launches_no_ray_and_outlives_changes(street, backend):
    simulator = rfsim.Simulator(street, backend=backend)
    paths, solved = simulator.find_paths(), simulator.solve()
    simulator.move_object("truck", [3, 0, 0])
    moved = simulator.solve()
    changed = paths.evaluate({"materials.concrete.permittivity": 16})
    assert changed.summary["rays"] == 0
    assert changed.links.gain_db[0, 1] != solved.links.gain_db[0, 1]
    assert np.array_equal(paths.evaluate().paths.gain_db, solved.paths.gain_db)
    assert np.array_equal(simulator.solve().paths.gain_db, moved.paths.gain_db)
    with pytest.raises(rfsim.InputError, match="find them again"):
        paths.evaluate({"objects.truck.offset": [1, 0, 0]})


@pytest.mark.parametrize("of", ["gain_db", "cir", "cfr"])
def test_jacobians_match_differences_and_gradients_match_jacobians(paths, of):
    channel = {} if of == "gain_db" else {"num_time_steps": 2, "sampling_frequency": 50}
    read = {
        "gain_db": lambda r: r.links.gain_db,
        "cir": lambda r: r.cir(**channel)[0],
        "cfr": lambda r: r.cfr(**channel),
    }
    derivatives = paths.differentiate(VALUES, VALUES)
    jacobian = derivatives.jacobian(of, **channel)
    by = read[of](derivatives.results) * (1 if of == "gain_db" else 1 + 2j)
    gradient = derivatives.gradient(by, of, **channel)
    for key in VALUES:
        assert misfit(jacobian[key], difference(paths, key, read[of])) < 5e-3, key
        assert gradient[key] == pytest.approx(np.vdot(by, jacobian[key]).real, rel=1e-3), key


def test_weights_have_a_complex_derivative_each(paths):
    jacobian = paths.jacobian([WEIGHTS])[WEIGHTS]
    assert jacobian.shape == (1, 2, 2)
    above, below = (paths.evaluate({WEIGHTS: np.array([1, 0.5j + side * 1e-3j])}).links.gain_db for side in (1, -1))
    assert jacobian[..., 1].imag == pytest.approx((above - below) / 2e-3, rel=1e-3)


def test_each_building_can_have_its_own_material(street):
    street["geometry"] = [
        {"city": {"blocks": [1, 1], "block_size": 40}, "materials": {"*": "concrete"}, "own_materials": True}
    ]
    street |= {"transmitters": [{"position": [-60, 30, 9]}], "receivers": [[-55, -20, 2], [-25, 45, 2]]}
    street["solver"] |= {"scattering": False, "pruning": np.inf}
    simulator = rfsim.Simulator(street, {"materials.concrete.permittivity": 6}, backend="cpu")
    own = [f'materials."{name}".permittivity' for name in simulator.scene["materials"] if name.startswith("concrete|")]
    assert len(own) > 1
    paths = simulator.find_paths()
    jacobian = paths.jacobian([*own, "materials.concrete.permittivity"])
    assert sum(jacobian[key] for key in own) == pytest.approx(jacobian["materials.concrete.permittivity"])
    key = max(own, key=lambda key: np.abs(jacobian[key]).max())
    assert misfit(jacobian[key], difference(paths, key, lambda results: results.links.gain_db, {key: 6.0})) < 5e-3

    for name, value in (("permittivity", 9.0), ("conductivity", 0.5), ("thickness", 0.03), ("scattering", 0.5)):
        changed = key.replace("permittivity", name)
        as_number, as_text = (paths.evaluate({changed: given}) for given in (value, str(value)))
        assert as_number.summary["scene"] == as_text.summary["scene"] != paths.evaluate().summary["scene"]
        assert np.array_equal(as_number.links.gain_db, as_text.links.gain_db)
    without_one = paths.jacobian(["materials.concrete.permittivity"], {key: 6.0})["materials.concrete.permittivity"]
    assert without_one == pytest.approx(jacobian["materials.concrete.permittivity"] - jacobian[key], abs=1e-9)
    with pytest.raises(rfsim.InputError, match="permittivity"):
        paths.evaluate({key: -1.0})


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("materials.bricks.permittivity", "did you mean 'brick'"),
        ("materials.brick.colour", "there are derivatives by"),
        ("transmitters.mast.position", "there are derivatives by"),
        ("transmitters.pole.antenna.roll", "no such transmitter"),
        ("transmitters.mast.antenna.weights", "has no weights"),
        ("receivers.0.antenna.weights", "act on no result"),
    ],
)
def test_a_key_without_a_derivative_is_refused(street, key, words):
    with pytest.raises(rfsim.InputError, match=words):
        rfsim.Simulator(street, backend="cpu").find_paths().jacobian([key])


def test_autograd_goes_through_gains_and_responses(paths, backend):
    torch = pytest.importorskip("torch")
    import rfsim.torch

    device = "cuda" if backend == "gpu" else "cpu"
    key = "materials.concrete.permittivity"
    root = torch.tensor(2.0, requires_grad=True, device=device)
    weights = torch.tensor([1, 0.5j], requires_grad=True, device=device)
    gains = rfsim.torch.gain_db(paths, {key: root**2, WEIGHTS: weights})
    assert gains.device == root.device
    gains.sum().backward()
    jacobian = paths.jacobian([key, WEIGHTS], {key: 4})
    assert root.grad.item() == pytest.approx(4 * jacobian[key].sum(), rel=1e-5)
    assert weights.grad.cpu().numpy() == pytest.approx(jacobian[WEIGHTS].sum(axis=(0, 1)), rel=1e-5)

    keys = (key, "materials.concrete.conductivity")
    both = torch.tensor([4, 0.25], requires_grad=True, device=device)
    rfsim.torch.gain_db(paths, {keys: both}).sum().backward()
    wanted = paths.jacobian(keys, dict(zip(keys, (4, 0.25), strict=True)))
    assert both.grad.tolist() == pytest.approx([wanted[each].sum() for each in keys], rel=1e-5)

    for quantity in (rfsim.torch.cfr, lambda *given: rfsim.torch.cir(*given)[0]):

        def loss(value, quantity=quantity):
            return (quantity(paths, {key: value}).to(torch.complex128) * 1e3 - 0.1j).abs().square().sum()

        value = torch.tensor(4.0, dtype=torch.float64, requires_grad=True, device=device)
        assert torch.autograd.gradcheck(loss, value, eps=1e-2, atol=1e-7, rtol=5e-3)


@pytest.mark.filterwarnings("ignore:no GPU")
def test_the_example_recovers_five_permittivities():
    script = runpy.run_path(str(ROOT / "examples/learning_materials.py"))
    assert script["recover"]() == pytest.approx(script["TRUE"], rel=0.01)


PANE = {"permittivity": 6.0, "conductivity": 0.02, "thickness": 0.004}
GAP = {"base": "vacuum", "thickness": 0.008}


@pytest.mark.parametrize(
    ("window", "places", "key"),
    [
        ({"layers": [PANE, GAP, PANE]}, [0], "materials.window.layers.2.thickness"),
        (PANE, [0, 0.008], "materials.window.thickness"),
    ],
)
def test_layers_and_panes_that_are_drawn_apart_have_derivatives(backend, window, places, key):
    scene = {
        "frequency": 3.5e9,
        "geometry": [{"box": {"min": [x, -50, -50], "max": [x, 50, 50]}, "material": "window"} for x in places],
        "materials": {"window": window},
        "transmitters": [{"position": [-10, 0, 0]}],
        "receivers": [[10, 3, 0], [-5, 2, 0]],
        "solver": {"rays": 1e4},
    }
    paths = rfsim.Simulator(scene, backend=backend).find_paths()
    wanted = difference(paths, key, lambda results: results.links.gain_db, {key: 0.004})
    assert misfit(paths.jacobian([key])[key], wanted) < 0.01
