"""Features in combination. RFSIM_DRAWS=FIRST:END chooses the seeds; .ci/run also runs these under the sanitizers."""

import json
import os

import numpy as np
import pytest
from random_scenes import SceneDraw

FIRST, END = map(int, os.environ.get("RFSIM_DRAWS", "0:40").split(":"))
BACKEND = os.environ.get("RFSIM_BACKEND", "cpu")
# These say whose run it was, and how long it took.
ABOUT_THE_RUN = ("summary.json", "report.html", ".rfsim-files")
# A search's or a fit's own files, and those whose predictions come from held-out fits.
OF_A_SEARCH = ("optimized.yaml", "calibrated.yaml", "change", "_before", "residuals", "scatter")


def check_array(name, values, served):
    """NaN is how a layer says that a pixel has no signal, and how DeepMIMO pads its paths."""
    assert not np.isinf(values).any(), name
    if "_t000_" in name:
        return
    if values.shape != served.shape or name.startswith(("strongest", "steps_")):
        assert name.startswith(("strongest_rsrp", "steps_")) or not np.isnan(values).any(), name
    elif not name.startswith("sampling_error"):  # It has none where only the median gives a level.
        assert not np.isnan(values[served]).any(), name


def check_finite(folder):
    def refuse(word):
        pytest.fail(f"summary.json holds {word}")

    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"), parse_constant=refuse)
    # JSON has no word for them, so NaN and infinity are written as null. A constant prediction has no correlation.
    assert "null" not in json.dumps(summary).replace('"correlation": null', "")
    suffixes = sorted([view["suffix"] for view in summary.get("views", [])] + [""], key=len, reverse=True)
    for file in folder.glob("*.npy"):
        servers = folder / f"best_server{next(each for each in suffixes if file.stem.endswith(each))}.npy"
        check_array(file.stem, np.load(file), np.load(servers) >= 0 if servers.exists() else np.empty(0))
    for file in folder.glob("*.csv"):
        fields = set(
            file.read_text(encoding="utf-8").replace("\n", ",").translate({40: ",", 41: ",", 32: ","}).split(",")
        )
        assert not fields & {"nan", "-nan", "inf", "-inf"}, file.name
    return summary


@pytest.mark.gdal
@pytest.mark.parametrize("number", range(FIRST, END))
def test_a_random_scene_gives_finite_results_and_a_scene_that_repeats_them(rfsim, number):
    draw = SceneDraw(rfsim, number)
    rfsim.write(draw.scene)
    rfsim("scene.yaml", "--backend", BACKEND, *draw.words)
    summary, first = check_finite(rfsim.out), rfsim.snapshot()

    written = [name for name in first if name.endswith(".yaml")]
    again = f"out/{written[0]}" if written else rfsim.put("again.yaml", json.dumps(summary["scene"]))
    rfsim(again, "--backend", BACKEND, "--out", "again", "--threads", 1)
    repeated = check_finite(rfsim.folder / "again")
    assert repeated["scene"] == summary["scene"]
    for name, data in first.items():
        if name not in ABOUT_THE_RUN and not (written and any(part in name for part in OF_A_SEARCH)):
            assert (rfsim.folder / "again" / name).read_bytes() == data, name
