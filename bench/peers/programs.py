"""One description of a job, and the ways to run it with rfsim and with Sionna RT."""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Job:
    """Reflection and transmission, with isotropic vertical antennas."""

    rays: int
    transmitter: tuple[float, float, float]
    xml: str = ""
    city_triangles: int = 0  # A generated city instead of `xml`.
    transmitters: int = 1
    receivers: int = 0  # Dropped outdoors within 250 m, instead of a map.
    backend: str = "gpu"
    sampling: str = "uniform"
    cell: float = 1
    size: tuple[float, float] = (1000, 800)
    height: float = 1.5
    frequency: float = 3.5e9
    depth: int = 5
    seed: int = 0
    diffuse_and_diffraction: bool = False  # For Sionna RT alone.

    def scene(self) -> dict[str, Any]:
        x, y, z = self.transmitter
        solver = {"rays": self.rays, "max_depth": self.depth, "seed": self.seed, "sampling": self.sampling}
        scene: dict[str, Any] = {
            "frequency": self.frequency,
            "buildings": {"model": "shell"},
            "geometry": [{"file": self.xml} if self.xml else {"city": {"triangles": self.city_triangles}}],
            "transmitters": [{"name": f"tx{i}", "position": [x, y, z + i]} for i in range(self.transmitters)],
            "solver": solver | {"scattering": False, "diffraction": False, "over_roof": False},
        }
        if self.receivers:
            scene["receivers"] = {"random": {"count": self.receivers, "height": self.height, "radius": 250}}
        else:
            scene["map"] = {"center": [0, 0], "size": self.size, "cell": self.cell, "height": self.height}
        return scene


@dataclass
class Process:
    output: str
    wall_ms: float
    peak_mb: float


@dataclass
class Solved:
    ms: float  # Warm, with the result left on the device; or the whole process.
    gain: Array  # The map, or each receiver's summed path gain.
    facts: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Array] = field(default_factory=dict)


def find_munich(parser: argparse.ArgumentParser, build: Path) -> str:
    """Sionna RT's scene. Ends with a usage error unless both programs are there."""
    if not (build / "rfsim_time").exists():
        parser.error(f"{build / 'rfsim_time'} is missing: build rfsim first, or give --build")
    sionna = importlib.util.find_spec("sionna")
    if not sionna or not sionna.submodule_search_locations:
        parser.error("Sionna RT is missing: pip install sionna-rt==2.2.0")
    return str(Path(next(iter(sionna.submodule_search_locations))) / "rt/scenes/munich/munich.xml")


def run_process(command: list[Any]) -> Process:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall_ms = (time.perf_counter() - start) * 1e3
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise RuntimeError(f"{command[0]} ended with status {child.returncode}: {errors.read()[-600:].strip()}")
        return Process(output.read(), wall_ms, usage.ru_maxrss / 1024)


def write_ply(file: Path, vertices: Array, triangles: Array) -> None:
    used, corners = np.unique(triangles, return_inverse=True)
    faces = np.zeros(len(triangles), dtype=[("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, corners.reshape(-1, 3)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(used)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    file.write_bytes(header.encode() + vertices[used].astype("<f4").tobytes() + faces.tobytes())


class Programs:
    def __init__(self, build: Path, work: Path, repeats: int) -> None:
        self.build, self.work, self.repeats = build, work, repeats
        self.versions: dict[str, str] = {}

    def folder_with(self, name: str, content: dict[str, Any]) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        (folder / name).write_text(json.dumps(content))
        return folder

    def rfsim_warm(self, job: Job, repeats: int | None = None, *options: str) -> Solved:
        folder = self.folder_with("scene.yaml", job.scene())
        return self.time_scene(folder / "scene.yaml", job.backend, repeats, *options)

    def time_scene(self, scene: Path, backend: str, repeats: int | None = None, *options: str) -> Solved:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        settings = ["--backend", backend, "--repeats", self.repeats if repeats is None else repeats]
        process = run_process([self.build / "rfsim_time", scene, *settings, "--out", folder, *options])
        facts = json.loads(process.output) | {"peak_mb": process.peak_mb}
        self.versions[backend] = facts["device"]
        ms = statistics.median(a - b for a, b in zip(facts["solve_ms"], facts["download_ms"], strict=True))
        arrays = {file.stem: np.load(file) for file in folder.glob("*.npy")}
        for file in folder.glob("*.npy"):
            file.unlink()
        return Solved(ms, arrays.pop("gain")[0], facts, arrays)

    def rfsim_whole(self, job: Job, repeats: int = 3) -> Solved:
        folder = self.folder_with("scene.yaml", job.scene())
        command = [self.build / "rfsim", folder / "scene.yaml", "--backend", job.backend, "--out", folder / "out"]
        runs = [run_process(command) for _ in range(repeats)]
        facts = json.loads((folder / "out/summary.json").read_text()) | {"peak_mb": max(run.peak_mb for run in runs)}
        gain, indoor = np.load(folder / "out/path_gain.npy")[0], np.load(folder / "out/indoor.npy")
        return Solved(statistics.median(run.wall_ms for run in runs), gain, facts, {"indoor": indoor})

    def sionna(self, job: Job, repeats: int | None = None, receivers: Array | None = None, further: int = 0) -> Solved:
        """With no repeats, the time is the whole process's."""
        repeats = self.repeats if repeats is None else repeats
        positions = [] if receivers is None else receivers.tolist()
        settings = {"repeats": repeats, "receivers": positions, "further_runs": further}
        folder = self.folder_with("job.json", asdict(job) | settings)
        script = Path(__file__).with_name("sionna_side.py")
        process = run_process([sys.executable, script, folder / "job.json", folder / "gain.npy"])
        facts = json.loads(process.output.splitlines()[-1])
        self.versions["Sionna RT"] = facts["version"]
        arrays = {file.stem: np.load(file) for file in folder.glob("*.npy")}
        ms = statistics.median(facts["times_ms"]) if repeats else process.wall_ms
        return Solved(ms, arrays.pop("gain"), facts, arrays)

    def city_as_mitsuba(self, triangles: int) -> str:
        """Writes a generated city as a Mitsuba scene that both programs load, and returns its path."""
        job = Job(1000, (0, 0, 40), city_triangles=triangles, backend="cpu", cell=100)
        city = self.rfsim_warm(job, 1, "--geometry")
        folder = Path(tempfile.mkdtemp(dir=self.work))
        xml = '<scene version="2.1.0">\n'
        for index in np.unique(city.extra["materials"]):
            name, thickness = city.facts["materials"][index]
            faces = city.extra["triangles"][city.extra["materials"] == index]
            write_ply(folder / f"{index}.ply", city.extra["vertices"], faces)
            xml += (
                f'<bsdf type="itu-radio-material" id="m{index}"><string name="type" value="{name}"/>'
                f'<float name="thickness" value="{thickness}"/></bsdf>\n'
                f'<shape type="ply" id="s{index}"><string name="filename" value="{index}.ply"/>'
                f'<boolean name="face_normals" value="true"/><ref id="m{index}" name="bsdf"/></shape>\n'
            )
        (folder / "city.xml").write_text(xml + "</scene>\n")
        return str(folder / "city.xml")
