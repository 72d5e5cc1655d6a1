#!/usr/bin/env python3
"""Scores rfsim on measured places, and tests how much a choice of constants owes to each of them.

Each place is a scene with `measurements`. With --try, every combination of the values is run, and each place is
scored with the combination that is best for the others.
"""

import argparse
import csv
import itertools
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

Overrides = tuple[str, ...]


@dataclass(frozen=True)
class Score:
    points: int
    bias_db: float
    predicted_db: float
    traced_db: float
    within_deviation: int


def rmse(errors: list[float]) -> float:
    return float(fmean(error * error for error in errors) ** 0.5)


def score(program: str, scene: Path, overrides: Overrides) -> Score:
    with tempfile.TemporaryDirectory() as out:
        command = [program, str(scene), "--out", out, *(word for each in overrides for word in ("--set", each))]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        residuals = Path(out) / "residuals.csv"
        if not residuals.exists():
            sys.exit(done.stderr if done.returncode else f"{scene} has no measurements")
        rows = list(csv.DictReader(residuals.read_text().splitlines()))
    errors = [float(row["residual_db"]) for row in rows]
    traced = [float(row["traced_dbm"]) - float(row["measured_dbm"]) for row in rows]
    within = sum(abs(float(row["residual_db"])) <= float(row["prediction_error_db"] or 0) for row in rows)
    return Score(len(rows), fmean(errors), rmse(errors), rmse(traced), within)


def print_scores(scores: dict[str, Score]) -> None:
    print(f"{'place':20}{'points':>7}{'bias':>7}{'RMSE':>7}{'traced':>8}{'within one deviation':>22}")
    each = scores.values()
    mean = Score(
        sum(one.points for one in each),
        fmean(one.bias_db for one in each),
        fmean(one.predicted_db for one in each),
        fmean(one.traced_db for one in each),
        sum(one.within_deviation for one in each),
    )
    for name, one in [*scores.items(), ("all", mean)]:
        share = one.within_deviation / one.points
        print(f"{name:20}{one.points:7}{one.bias_db:+7.1f}{one.predicted_db:7.2f}{one.traced_db:8.2f}{share:22.0%}")


def print_left_out(trials: dict[Overrides, dict[str, Score]], level: str) -> None:
    def error(trial: Overrides, place: str) -> float:
        return float(getattr(trials[trial][place], level))

    places = list(next(iter(trials.values())))
    errors = []
    for place in places:
        others = [other for other in places if other != place]
        best = min((fmean(error(trial, other) for other in others), trial) for trial in trials)[1]
        errors.append(error(best, place))
        print(f"{place:20}{errors[-1]:7.2f}  {' '.join(best)}")
    print(f"{'mean':20}{fmean(errors):7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the rfsim to run")
    parser.add_argument("scenes", nargs="+", type=Path, help="each is named after its folder")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="holds for every run")
    parser.add_argument("--try", action="append", default=[], dest="tried", metavar="KEY=A,B,...")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time, which pays on a GPU")
    options = parser.parse_args()
    if options.tried and len(options.scenes) < 2:
        parser.error("--try needs at least two places")

    choices = [
        [f"{key}={value}" for value in values.split(",")]
        for key, _, values in (tried.partition("=") for tried in options.tried)
    ]
    combinations = list(itertools.product(*choices)) if choices else []
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {
            trial: {
                scene.resolve().parent.name: pool.submit(score, options.program, scene, (*options.set, *trial))
                for scene in options.scenes
            }
            for trial in [(), *combinations]
        }
        trials = {trial: {place: run.result() for place, run in places.items()} for trial, places in runs.items()}
    print_scores(trials.pop(()))
    if not trials:
        return
    print("\nEach combination, with its mean RMSE and that of the traced level")
    for trial, scores in trials.items():
        means = [fmean(getattr(one, level) for one in scores.values()) for level in ("predicted_db", "traced_db")]
        print(f"{means[0]:7.2f}{means[1]:7.2f}  {' '.join(trial)}")
    for title, level in (("RMSE", "predicted_db"), ("RMSE of the traced level", "traced_db")):
        print(f"\n{title}, with each place left out of the choice")
        print_left_out(trials, level)


if __name__ == "__main__":
    main()
