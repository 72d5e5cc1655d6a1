"""Runs the built program: RFSIM_PROGRAM, else build/rfsim."""

import copy
import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
FAULTS = ROOT / "tests/faults"
SHARED = Path(os.environ.get("RFSIM_SHARED", ROOT.parent / "shared"))

# A shell starts background jobs with Ctrl-C ignored, which the tests that press it must not inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

BLOCK = {
    "frequency": "3.5 GHz",
    "geometry": [
        {"ground": {"size": [400, 400]}, "material": "concrete"},
        {"box": {"min": [-10, -10, 0], "max": [10, 10, 15]}, "material": "concrete"},
    ],
    "transmitters": [
        {"name": "west", "position": [-40, 3, 25], "power": 40},
        {"name": "east", "position": [45, 20, 10], "power": 33},
    ],
    "map": {"center": [0, 0], "size": [120, 80], "cell": 4},
    "solver": {"rays": 2e4, "max_depth": 2, "diffraction": False, "over_roof": False},
}


class Program:
    """The program, at work in a folder of its own."""

    def __init__(self, folder):
        self.path = os.environ.get("RFSIM_PROGRAM", str(ROOT / "build/rfsim"))
        self.folder = folder
        self.out = folder / "out"

    def __call__(self, *arguments, status=0, **options):
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def write(self, scene):
        (self.folder / "scene.yaml").write_text(json.dumps(scene, indent=1, ensure_ascii=False), encoding="utf-8")

    def run(self, scene, *arguments, **options):
        self.write(scene)
        return self("scene.yaml", "--backend", "cpu", *arguments, **options)

    def run_fault(self, name, *arguments):
        return self(FAULTS / f"{name}.yaml", "--backend", "cpu", *arguments)

    def array(self, name):
        return np.load(self.out / f"{name}.npy")

    def table(self, name):
        with (self.out / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def summary(self):
        return json.loads((self.out / "summary.json").read_text(encoding="utf-8"))

    def put(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def gains(self):
        return [float(row["gain_db"] or "-inf") for row in self.table("receivers")]

    def warnings(self, kind):
        return [warning["message"] for warning in self.summary()["warning_details"] if warning["kind"] == kind]

    def links(self, scene, start, *ends):
        """The gains of the direct paths alone, through whatever is in their way."""
        off = dict.fromkeys(["reflection", "scattering", "diffraction", "over_roof"], False)
        devices = {"transmitters": [{"position": start}], "receivers": [{"position": end} for end in ends]}
        self.run({"frequency": "3.5 GHz", "solver": off | {"rays": 1e3}} | devices | scene)
        return self.gains()

    def sees(self, scene, start, *ends):
        self.links(scene, start, *ends)
        return [row["line_of_sight"] == "1" for row in self.table("receivers")]

    def snapshot(self):
        return {file.name: file.read_bytes() for file in self.out.iterdir() if file.is_file()}


def free_space_db(distance, frequency=3.5e9):
    return 20 * np.log10(299792458 / (4 * np.pi * frequency * distance))


def seed(name):
    """A sample of a format, from the fuzzer's corpus."""
    return (ROOT / "tests/fuzz/corpus" / name).read_text(encoding="utf-8")


def pytest_configure(config):
    config.addinivalue_line("markers", "gdal: needs a build with GDAL")


@pytest.fixture
def rfsim(request, tmp_path):
    program = Program(tmp_path)
    if request.node.get_closest_marker("gdal") and not Path(program.path).with_name("rfsim_gdal.so").exists():
        pytest.skip("this build has no GDAL")
    return program


@pytest.fixture
def block():
    return copy.deepcopy(BLOCK)
