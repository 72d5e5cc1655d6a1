"""Times a city's network, and checks its accuracy. docs/performance.md has the figures. Needs a GPU."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from programs import Array, Process, run_process

Scene = dict[str, Any]
SPACING_M, CELL_M = 500, 5
MIDDLE_M = 1000  # The side of the square in which maps are compared.


def sectors(x: float, y: float, count: int = 3) -> list[Scene]:
    antenna = {"pattern": "sector", "downtilt": 6}
    return [
        {"name": f"{x:g} {y:g} {i}", "position": [x, y, 35], "power": 43, "antenna": antenna | {"azimuth": 120 * i}}
        for i in range(count)
    ]


def town(side_m: int, map_m: int, transmitters: list[Scene]) -> Scene:
    return {
        "frequency": "3.5 GHz",
        "geometry": [{"city": {"blocks": [side_m // 100] * 2}}],
        "transmitters": transmitters,
        "map": {"center": [0, 0], "size": map_m, "cell": CELL_M},
    }


def grid_of_sites(across: int) -> list[Scene]:
    """Over street crossings."""
    places = [SPACING_M * (i - across // 2) + 300 for i in range(across)]
    return [sector for y in places for x in places for sector in sectors(x, y)]


def nineteen_sites() -> list[Scene]:
    """In two rings, each at the nearest crossing."""
    steps = [(q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) <= 2]
    places = [(round(SPACING_M * (q + r / 2), -2), round(SPACING_M * r * 0.866, -2)) for q, r in steps]
    return [sector for x, y in places for sector in sectors(x, y)]


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def call(self, program: str, scene: Scene, *words: str) -> Process:
        file = self.folder / "scene.json"
        file.write_text(json.dumps(scene))
        settings = [word for setting in self.options.set for word in ("--set", setting)]
        return run_process([self.options.build / program, file, "--backend", "gpu", *settings, *words])

    def run(self, name: str, scene: Scene, *words: str) -> Process:
        return self.call("rfsim", scene, "--out", str(self.folder / name), *words)

    def summary(self, name: str) -> Any:
        return json.loads((self.folder / name / "summary.json").read_text())

    def middle(self, name: str, layer: str) -> Array:
        whole = np.load(self.folder / name / f"{layer}.npy", mmap_mode="r")
        first = (len(whole) - MIDDLE_M // CELL_M) // 2
        return np.array(whole[first : len(whole) - first, first : len(whole) - first])

    def converged(self) -> Array:
        """The RSRP from the sixteen sites round the middle, on another seed."""
        if not self.options.reference.exists():
            scene = town(10_000, MIDDLE_M, grid_of_sites(4))
            self.run("converged", scene, *(f"--set=solver.{each}" for each in ("rays=1e9", "seed=77", "smoothing=0")))
            np.save(self.options.reference, self.middle("converged", "rsrp_dbm"))
        return np.asarray(np.load(self.options.reference))

    def network(self, name: str, city_m: int, map_m: int) -> None:
        scene = town(city_m, map_m, grid_of_sites(map_m // SPACING_M))
        if map_m < 10_000:
            scene["map"]["per_transmitter"] = False
        done, summary = self.run(name, scene), self.summary(name)
        print(f"{len(scene['transmitters'])} sectors: {done.wall_ms / 1e3:.1f} s, {done.peak_mb / 1e3:.2f} GB")
        print(" ", summary["timing_ms"], summary["map"]["left_out"], f"{summary['rays']:.3g} rays")
        if city_m == 10_000:
            rsrp = self.middle(name, "rsrp_dbm")
            gaps = (rsrp - self.converged())[(self.middle(name, "indoor") == 0) & np.isfinite(rsrp)]
            print(
                f"  RSRP of outdoor cells within 1 dB: {np.mean(abs(gaps) < 1):.1%}; median gap {np.median(gaps):.2f}"
            )

    def city(self) -> None:
        self.network("city", 10_000, 10_000)

    def district(self) -> None:
        self.network("district", 10_000, 4000)

    def fourfold(self) -> None:
        self.network("fourfold", 20_000, 20_000)

    def left_out(self) -> None:
        """After `city`: the middle again, from all sites without a limit on their reach."""
        self.run(
            "all", town(10_000, MIDDLE_M, grid_of_sites(20)), "--set=map.per_transmitter=false", "--set=map.reach=.inf"
        )
        noise = {name: self.middle(name, "power_dbm") - self.middle(name, "sinr_db") for name in ("all", "city")}
        losses = (noise["all"] - noise["city"])[self.middle("city", "indoor") == 0]
        print("SINR lost to all sites, 5th, 50th and 95th percentile:", np.nanpercentile(losses, [5, 50, 95]).round(2))

    def antennas(self) -> None:
        beams = [{"azimuth": -52.5 + 15 * (i % 8), "downtilt": 3 * (i // 8)} for i in range(64)]
        array = {"pattern": "tr38901", "array": {"rows": 8, "cols": 8}, "beams": beams}
        jobs = {"one": sectors(0, 0, 1), "three": sectors(0, 0), "64 beams": [sectors(0, 0)[0] | {"antenna": array}]}
        for name, transmitters in jobs.items():
            facts = json.loads(self.call("rfsim_time", town(2000, 2000, transmitters), "--repeats", "1").output)
            print(f"{name}: {statistics.median(facts['solve_ms']):.0f} ms, {facts['rays']:.3g} rays")

    def retilt(self) -> None:
        changes = [word for tilt in range(7, 14) for word in ("--then", f"transmitters[27].antenna.downtilt={tilt}")]
        for layers in ("true", "false"):
            words = ["--repeats", "0", "--set", f"map.per_transmitter={layers}", *changes]
            facts = json.loads(self.call("rfsim_time", town(2400, 2400, nineteen_sites()), *words).output)
            times = f"{facts['solve_ms'][0]:.0f} ms to trace, {statistics.median(facts['change_ms']):.1f} ms to retilt"
            print(f"57 sectors, per_transmitter: {layers}: {times}")

    def optimize(self) -> None:
        done = self.run("optimized", town(2400, 2400, nineteen_sites()), "--optimize")
        found = self.summary("optimized")["optimization"]
        scores = {key: found[key] for key in ("score_before", "common_tilt", "score_after", "search")}
        print(f"57 sectors optimised in {done.wall_ms / 1e3:.1f} s:", scores)


def main() -> None:
    usual: list[Callable[[Bench], None]] = [Bench.city, Bench.left_out, Bench.antennas, Bench.retilt, Bench.optimize]
    parts = {part.__name__: part for part in (*usual, Bench.district, Bench.fourfold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all but the last two")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--reference", type=Path, default=Path("converged.npy"), help="is made if it is missing")
    parser.add_argument("--set", action="append", default=[], help="for every run")
    parser.add_argument("--keep", type=Path, help="a folder for the results")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, options.keep or Path(folder))
        bench.folder.mkdir(parents=True, exist_ok=True)
        for part in [parts[name] for name in options.parts] or usual:
            part(bench)


if __name__ == "__main__":
    main()
