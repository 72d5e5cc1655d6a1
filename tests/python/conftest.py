import pytest

import rfsim


def has_gpu():
    try:
        scene = {"frequency": 1e9, "transmitters": [{"position": [0, 0, 0]}], "receivers": [[1, 0, 0]]}
        rfsim.Simulator(scene, backend="gpu").solve()
    except (rfsim.InputError, RuntimeError):
        return False
    return True


@pytest.fixture(scope="session")
def gpu():
    if not has_gpu():
        pytest.skip("there is no GPU")
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def street():
    return {
        "frequency": 3.5e9,
        "geometry": [
            {"ground": {"size": 300}, "material": "concrete"},
            {"box": {"min": [-30, 8, 0], "max": [30, 20, 12]}, "material": "brick", "name": "house"},
            {
                "box": {"min": [20, -2, 0.3], "max": [26, 2, 4]},
                "material": "metal",
                "name": "truck",
                "velocity": [-15, 0, 0],
            },
        ],
        "transmitters": [{"name": "mast", "position": [0, 0, 2]}],
        "receivers": [[0, 0.5, 2], [-12, 3, 1.5]],
        "solver": {"rays": 1e5, "max_depth": 2},
    }
