"""One lopsided beam in every format: its peak is 30 degrees clockwise of the boresight, and 10 below the horizon."""

import re

import numpy as np
import pytest
from conftest import free_space_db, seed

FILES = {
    "a.adf": "nsma/seed",
    "a.ant": "radio_mobile/seed",
    "a.az": "splat/seed",
    "a.csv": "far_field/seed-hfss",
    "a.txt": "far_field/seed-cst",
    "a.ffd": "ffd/seed",
    "a.ffs": "ffs/seed",
}
# Azimuth and downtilt, and the loss there.
DIRECTIONS = {(30, 10): 0, (-30, 10): 8.82, (30, -10): 3, (60, 10): 2.2, (30, 30): 3}


def save(rfsim, name, change=str):
    for file, text in zip([name, "a.el"], seed(FILES[name]).replace("\n=", "\n\0").split("\0"), strict=False):
        rfsim.put(file, change(text))


def gains_dbi(rfsim, antenna, directions=DIRECTIONS, frequency=3.5e9):
    azimuth, down = np.radians(list(directions)).T
    ends = 100 * np.array([np.sin(azimuth) * np.cos(down), np.cos(azimuth) * np.cos(down), -np.sin(down)]).T
    scene = {"frequency": frequency, "transmitters": [{"position": [0, 0, 0], "antenna": antenna}]}
    return np.array(rfsim.links(scene, None, *ends.tolist())) - free_space_db(100, frequency)


@pytest.mark.parametrize("name", FILES)
def test_every_format_has_the_same_beam(rfsim, name):
    save(rfsim, name)
    assert 12 - gains_dbi(rfsim, {"pattern": name, "gain": 12}) == pytest.approx(list(DIRECTIONS.values()), abs=0.05)


@pytest.mark.parametrize("name", FILES)
def test_the_gain_is_the_files_or_else_a_warning_says_so(rfsim, name):
    save(rfsim, name)
    peak = gains_dbi(rfsim, {"pattern": name})[0]
    assert len(rfsim.warnings("gain_assumed")) == (name in ("a.ant", "a.az", "a.ffd"))
    # Kraus's estimate for a beam of 70 by 40 degrees is 11.7 dBi; the CST file radiates half of its power.
    expected = {"a.ant": 11.7, "a.az": 11.7, "a.ffd": 11.7, "a.ffs": 8.7}.get(name)
    assert peak == (pytest.approx(expected, abs=1) if expected else pytest.approx(12, abs=0.01))


@pytest.mark.parametrize("name", FILES)
def test_how_a_file_was_saved_does_not_matter(rfsim, name):
    def european(text):
        return re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(",", ";"))

    save(rfsim, name)
    expected = gains_dbi(rfsim, {"pattern": name})
    for change in (str.upper, str.lower, european, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")):
        save(rfsim, name, change)
        assert np.array_equal(gains_dbi(rfsim, {"pattern": name}), expected)


@pytest.mark.parametrize("name", ["a.adf", "a.ant", "a.ffd", "a.ffs"])
def test_a_file_that_is_cut_short_is_refused(rfsim, name):
    save(rfsim, name, lambda text: "\n".join(text.splitlines()[:-12]))
    scene = {
        "frequency": 1e9,
        "transmitters": [{"position": [0, 0, 1], "antenna": {"pattern": name}}],
        "map": {"size": 9},
    }
    assert name in rfsim.run(scene, status=2).stderr


def test_an_unknown_format_is_answered_with_those_that_are_read(rfsim):
    antenna = {"pattern": rfsim.put("a.pat", "'made by some tool', 17, 1\n")}
    scene = {"frequency": 1e9, "transmitters": [{"position": [0, 0, 1], "antenna": antenna}], "map": {"size": 9}}
    message = rfsim.run(scene, status=2).stderr
    assert all(name in message for name in ("MSI", "NSMA", "Radio Mobile", "SPLAT", "HFSS", "CST"))


def test_an_electrical_tilt_is_the_whole_tilt_of_a_pattern_file(rfsim):
    save(rfsim, "a.adf")
    assert gains_dbi(rfsim, {"pattern": "a.adf", "electrical_tilt": 10})[0] == pytest.approx(12, abs=0.01)
    assert not rfsim.warnings("pattern_changed")
    assert gains_dbi(rfsim, {"pattern": "a.adf", "electrical_tilt": 30})[[0, 4]] == pytest.approx([9, 12], abs=0.01)
    assert rfsim.warnings("pattern_changed")


def test_of_several_frequencies_the_nearest_is_read(rfsim):
    rows = [f"{ghz},{phi},{theta},{ghz}" for ghz in (1, 2) for phi in range(0, 360, 60) for theta in (0, 90, 180)]
    antenna = {"pattern": rfsim.put("a.csv", "\n".join(["Freq [GHz],Phi [deg],Theta [deg],dB(GainTotal) []", *rows]))}
    for frequency, gain, warns in [(1.05e9, 1, False), (1.7e9, 2, True)]:
        assert gains_dbi(rfsim, antenna, [(0, 0)], frequency) == pytest.approx([gain], abs=0.01)
        assert bool(rfsim.warnings("pattern_frequency")) == warns


def test_a_far_field_keeps_its_own_resolution(rfsim):
    phis = [*np.arange(-2, 2.01, 0.1), *range(10, 360, 10)]
    rows = [f"{phi:.1f},{theta},{40 - min(12 * phi**2, 40):.3f}" for phi in phis for theta in (0, 90, 180)]
    antenna = {"pattern": rfsim.put("a.csv", "\n".join(["Phi[deg],Theta[deg],dB(RealizedGainTotal)", *rows]))}
    assert gains_dbi(rfsim, antenna, [(0.2, 0), (-0.5, 0)]) == pytest.approx([39.52, 37], abs=0.02)
