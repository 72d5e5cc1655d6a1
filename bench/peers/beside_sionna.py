#!/usr/bin/env python3
"""Runs rfsim and Sionna RT on the same jobs, checks that their results agree, and prints how the times compare.

Needs `pip install sionna-rt==2.2.0`, whose Munich is the scene. Exit status 1 means that results disagreed or a
program failed; a missed target is only reported.
"""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from programs import Array, Job, Programs, Solved, find_munich

TOWER, ROOF, CITY = (8.5, 21, 70), (8.5, 21, 27), (0, 0, 40)


@dataclass
class Row:
    name: str
    rfsim_ms: float
    sionna_ms: float | None
    target: str
    met: bool
    agree: bool
    notes: str

    def text(self) -> str:
        peer = f"{self.sionna_ms:10.1f} ms {self.sionna_ms / self.rfsim_ms:6.1f}x" if self.sionna_ms else " " * 21
        outcome = "RESULTS DISAGREE" if not self.agree else "met" if self.met else "missed"
        return f"{self.name:18}{self.rfsim_ms:10.2f} ms {peer}  {self.target}: {outcome}\n{'':18}{self.notes}"


def difference_db(a: Array, b: Array) -> Array:
    """Infinite where only one has a signal."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.nan_to_num(np.abs(10 * np.log10(a.astype(float) / b)), nan=0, posinf=np.inf))


def maps_agree(ours: Solved, theirs: Solved, rays: int) -> tuple[bool, str]:
    """Compares the outdoor cells, summed over blocks that are large enough for the noise of these rays to be small."""
    outdoor = ours.extra["indoor"] == 0
    side = min(min(outdoor.shape), max(10, round(math.sqrt(outdoor.size * 100_000 / rays))))
    rows, columns = outdoor.shape[0] // side, outdoor.shape[1] // side
    a, b = (
        (gain * outdoor)[: rows * side, : columns * side].reshape(rows, side, columns, side).sum(axis=(1, 3))
        for gain in (ours.gain, theirs.gain)
    )
    lit = (a > 0) | (b > 0)
    lit &= np.maximum(a, b) >= np.median(np.maximum(a, b)[lit])
    median = float(np.median(difference_db(a[lit], b[lit])))
    return median < 0.5, f"maps differ by a median {median:.2f} dB over the stronger {lit.sum()} blocks"


def share_within_1_db(gain: Array, converged: Array, cells: Array) -> float:
    return float(np.mean(difference_db(gain[cells], converged[cells]) < 1))


class Benchmark:
    def __init__(self, programs: Programs, options: argparse.Namespace) -> None:
        self.programs, self.options = programs, options

    def job(self, rays: float, transmitter: tuple[float, float, float]) -> Job:
        scaled = max(10_000, round(rays * self.options.scale))
        return Job(scaled, transmitter, self.options.munich, backend=self.options.backend)

    def warm(self, name: str, job: Job, times: float = 0, under_ms: float = math.inf) -> Row:
        ours, theirs = self.programs.rfsim_warm(job), self.programs.sionna(job)
        agree, notes = maps_agree(ours, theirs, job.rays)
        notes = f"{job.rays:.0e} rays; {np.median(ours.facts['solve_ms']):.2f} ms with the map on the host; {notes}"
        target = f"{times:g}x" if times else f"under {under_ms:g} ms"
        return Row(name, ours.ms, theirs.ms, target, theirs.ms >= times * ours.ms and ours.ms < under_ms, agree, notes)

    def tower(self) -> Iterator[Row]:
        yield self.warm("tower", self.job(1e8, TOWER), times=25)

    def roof(self) -> Iterator[Row]:
        yield self.warm("roof", self.job(1e8, ROOF), times=25)

    def city(self) -> Iterator[Row]:
        yield self.warm("city", replace(self.job(1e8, CITY), xml=self.programs.city_as_mitsuba(10**6)), times=15)

    def small(self) -> Iterator[Row]:
        yield self.warm("small", replace(self.job(1e4, TOWER), cell=5), under_ms=1)

    def cpu(self) -> Iterator[Row]:
        yield self.warm("cpu", replace(self.job(0, ROOF), rays=10**7, backend="cpu"), times=4)

    def accuracy(self) -> Iterator[Row]:
        """The time until as many outdoor cells are within 1 dB of a converged map as Sionna RT's are."""
        job = self.job(1e9, TOWER)
        theirs = self.programs.sionna(job, 1, further=self.options.sionna_reference_runs)
        learned = replace(job, sampling="learned")
        converged = self.programs.rfsim_warm(
            replace(learned, rays=5 * job.rays, seed=1000), 0, "--set", "solver.smoothing=0"
        )
        cells = (converged.extra["indoor"] == 0) & (converged.gain > 0)
        # Against its own runs, Sionna RT does not lose cells in which the two programs' physics differ.
        goal = max(share_within_1_db(theirs.gain, map_, cells) for map_ in (converged.gain, *theirs.extra.values()))

        def attempt(rays: float) -> tuple[Solved, float]:
            solved = self.programs.rfsim_warm(replace(learned, rays=round(rays)))
            return solved, share_within_1_db(solved.gain, converged.gain, cells)

        too_few, enough = job.rays / 1024, job.rays / 8
        best = None
        for _ in range(6):
            rays = math.sqrt(too_few * enough)
            solved, share = attempt(rays)
            if share >= goal:
                enough, best = rays, (solved, share)
            else:
                too_few = rays
        ours, share = best or attempt(enough)
        agree, agreement = maps_agree(converged, theirs, job.rays)
        notes = f"within 1 dB: {goal:.1%} after {job.rays:.0e} rays, and rfsim {share:.1%} after {enough:.2e}; "
        met = share >= goal and theirs.ms >= 100 * ours.ms
        yield Row("accuracy", ours.ms, theirs.ms, "100x", met, agree, notes + agreement)

    def process(self) -> Iterator[Row]:
        job = self.job(1e8, ROOF)
        ours = self.programs.rfsim_whole(job)
        self.programs.sionna(job, 0)  # Fills its cache of compiled kernels.
        theirs = self.programs.sionna(job, 0)
        agree, notes = maps_agree(ours, theirs, job.rays)
        parts = ", ".join(f"{name} {ms:.0f}" for name, ms in ours.facts["timing_ms"].items())
        yield Row("process", ours.ms, theirs.ms, "under 700 ms", ours.ms < 700, agree, f"{parts}; {notes}")

    def paths(self) -> Iterator[Row]:
        job = replace(self.job(1e6, ROOF), receivers=1000)
        ours = self.programs.rfsim_warm(job)
        theirs = self.programs.sionna(job, receivers=ours.extra["receivers"])
        both = (ours.gain > 0) & (theirs.gain > 0)
        median = float(np.median(difference_db(ours.gain[both], theirs.gain[both])))
        notes = (
            f"{ours.facts['paths']} paths against {theirs.facts['paths']}; "
            f"gains differ by a median {median:.2f} dB over the {both.sum()} receivers that both reach"
        )
        ms = float(np.median(ours.facts["solve_ms"]))
        yield Row("paths", ms, theirs.ms, "20x", theirs.ms >= 20 * ms, median < 1, notes)

    def scaling(self) -> Iterator[Row]:
        def tenfold(what: str, a: Solved, b: Solved) -> Row:
            time, memory = b.ms / a.ms, b.facts["peak_mb"] / a.facts["peak_mb"]
            notes = f"{time:.1f} times the time and {memory:.1f} times the memory"
            return Row(f"10x {what}", b.ms, None, "at most 11x", max(time, memory) <= 11, True, notes)

        city = replace(self.job(1e8, CITY), xml="", sampling="aimed")
        large, huge = (self.programs.rfsim_whole(replace(city, city_triangles=n), 1) for n in (10**6, 10**7))
        met = huge.ms < 5000 and huge.facts["peak_mb"] < 4096
        parts = ", ".join(f"{name} {ms:.0f}" for name, ms in huge.facts["timing_ms"].items())
        notes = f"whole process; {huge.facts['peak_mb']:.0f} MB; {parts}"
        yield Row("1e7 triangles", huge.ms, None, "under 5 s and 4 GB", met, True, notes)
        yield tenfold("triangles", large, huge)
        job = replace(self.job(1e8, ROOF), sampling="aimed")
        base = self.programs.rfsim_warm(job, 1)
        yield tenfold("rays", base, self.programs.rfsim_warm(replace(job, rays=10 * job.rays), 1))
        yield tenfold("cells", base, self.programs.rfsim_warm(replace(job, cell=job.cell / math.sqrt(10)), 1))
        yield tenfold("transmitters", base, self.programs.rfsim_warm(replace(job, transmitters=10), 1))


# The methods of Benchmark that yield rows.
TARGETS = ("tower", "roof", "city", "accuracy", "small", "process", "cpu", "paths", "scaling")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder with rfsim and rfsim_time")
    parser.add_argument("--backend", choices=("gpu", "cpu"), default="gpu", help="for both programs")
    parser.add_argument("--repeats", type=int, default=3, help="warm runs to take the median of")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rays, to try the benchmark out")
    parser.add_argument(
        "--sionna-reference-runs",
        type=int,
        default=0,
        metavar="N",
        help="accuracy: also score Sionna RT against the mean of N further runs of its own, and count the better score",
    )
    parser.add_argument("--json", type=Path, help="write the figures here too")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no target named {', '.join(sorted(unknown))}; choose from {', '.join(TARGETS)}")
    if options.repeats < 1 or options.scale <= 0:
        parser.error("--repeats and --scale must be positive")
    options.munich = find_munich(parser, options.build)
    return options


def main() -> int:
    options = parse_options()
    rows: list[Row] = []
    failed = False
    print(f"{'':18}{'rfsim':>13} {'Sionna RT':>13}   ratio  target", flush=True)
    with tempfile.TemporaryDirectory(prefix="rfsim-beside-") as work:
        programs = Programs(options.build.resolve(), Path(work), options.repeats)
        benchmark = Benchmark(programs, options)
        for name in options.targets or TARGETS:
            try:
                for row in getattr(benchmark, name)():
                    rows.append(row)
                    print(row.text(), flush=True)
            except RuntimeError as error:
                failed = True
                print(f"{name} failed: {error}", file=sys.stderr, flush=True)
            if options.json:
                figures = {"format_version": 1, "on": programs.versions, "rows": [asdict(row) for row in rows]}
                options.json.write_text(json.dumps(figures, indent=1) + "\n")
    print("; ".join(f"{name}: {version}" for name, version in programs.versions.items()))
    if options.scale != 1 or options.backend != "gpu":
        print("The targets are meant for a GPU and --scale 1.")
    return int(failed or not all(row.agree for row in rows))


if __name__ == "__main__":
    sys.exit(main())
