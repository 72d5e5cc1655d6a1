"""What planners read off a map: buildings, people, classes, differences, Google Earth and profiles."""

import io
import re
import struct
import zipfile
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

KML = {"": "http://www.opengis.net/kml/2.2"}


def alpha_of(png):
    """Of an RGBA picture whose rows are not filtered."""
    width, height = struct.unpack(">II", png[16:24])
    stream, data = io.BytesIO(png[8:]), b""
    while head := stream.read(8):
        chunk = stream.read(struct.unpack(">I", head[:4])[0] + 4)[:-4]
        data += chunk if head[4:] == b"IDAT" else b""
    rows = np.frombuffer(zlib.decompress(data), np.uint8).reshape(height, 4 * width + 1)
    assert not rows[:, 0].any()
    return rows[:, 4::4]


def raster(rows, corner, cell):
    head = f"ncols {len(rows[0])}\nnrows {len(rows)}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\ncellsize {cell}\n"
    return head + "NODATA_value -9999\n" + "\n".join(" ".join(map(str, row)) for row in rows) + "\n"


def test_each_floor_of_a_building_has_its_row(rfsim, block):
    corners = "".join(f"v {x} {y} {z}\n" for z in (0, 7) for x, y in ((-12, -8), (12, -8), (12, 8), (-12, 8)))
    hall = rfsim.put("hall.obj", f"o =hall\n{corners}f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nf 5 6 7 8\n")
    block["geometry"][1] = {"file": hall, "material": "brick"}
    block["map"] |= {"floors": 3, "classes": {"rsrp_dbm": [-75]}}
    rfsim.run(block)
    rows = rfsim.table("buildings")
    assert [(row["name"], row["floor"], row["area_m2"]) for row in rows] == [("'=hall", floor, "384") for floor in "01"]
    upstairs = rfsim.array("rsrp_dbm_4.5m")[rfsim.array("indoor_4.5m") == 1]
    assert float(rows[1]["percent_served"]) == pytest.approx(100 * np.mean(upstairs >= -75), abs=0.06)
    assert float(rows[1]["median_rsrp_dbm"]) == pytest.approx(np.quantile(upstairs, 0.5, method="lower"), abs=0.006)


@pytest.mark.gdal
def test_coverage_is_weighed_by_people(rfsim, block):
    file = rfsim.put("people.asc", raster([[0, -9999, 30000], [1000, 0, 0]], (-60, -40), 40))
    block["map"]["classes"] = {"rsrp_dbm": [-62.5]}
    assert "People" in rfsim.run(block | {"population": {"file": file, "crs": "local"}}).stdout
    people, served = rfsim.summary()["coverage"]["people"], rfsim.array("rsrp_dbm") >= -62.5
    assert people["people"] == 31000
    share = (30 * served[10:, 20:].mean() + served[:10, :10].mean()) / 31
    assert 0 < share < 1 and people["rsrp_dbm"]["percent_at_least"] == {"-62.5": pytest.approx(100 * share, abs=1e-3)}


def test_a_difference_has_its_error_and_needs_the_same_map(rfsim, block):
    rfsim.run(block, "--out", "before")
    rfsim.run(block, "--out", "seed", "--set", "solver.seed=1")
    rfsim.run(block, "--out", "after", "--set", "transmitters.0.power=43", "--set", "transmitters.1.power=36")
    rfsim("--diff", "before", "after", "--out", "out")
    errors = np.load(rfsim.folder / "before/sampling_error_db.npy")
    assert np.nanmax(abs(rfsim.array("rsrp_change_db") - 3)) < 1e-3
    assert np.allclose(rfsim.array("rsrp_change_error_db"), 2**0.5 * errors, equal_nan=True)
    output = rfsim("--diff", "before", "seed", "--out", "out").stdout
    assert all(float(percent) < 6 for percent in re.findall(r"([\d.]+)%", output)), output
    assert np.nanmean(rfsim.array("rsrp_change_significant_db") == 0) > 0.9

    rfsim.run(block, "--out", "coarse", "--set", "map.cell=8")
    assert "the two maps differ" in rfsim("--diff", "before", "coarse", status=2).stderr
    (rfsim.folder / "seed/rsrp_dbm.npy").write_bytes(b"\x93NUMPY")
    assert "rsrp_dbm.npy" in rfsim("--diff", "before", "seed", status=2).stderr
    assert "summary.json" in rfsim("--diff", "before", "nowhere", status=2).stderr


def test_a_kmz_lays_the_map_where_it_is_on_earth(rfsim):
    name = '<b>"A&B"</b>'
    scene = {
        "frequency": 2e9,
        "origin": {"lat": 60, "lon": 25},
        "transmitters": [{"name": name, "position": [1500, 750, 30]}],
    }
    rfsim.run(scene | {"map": {"corner": [0, 0], "size": [2000, 1000], "cell": 20, "reach": 200}})
    with zipfile.ZipFile(rfsim.out / "map.kmz") as kmz:
        document = ElementTree.fromstring(kmz.read("doc.kml"))
        assert {link.text for link in document.iterfind(".//href", KML)} == set(kmz.namelist()[1:])
        shown = alpha_of(kmz.read("rsrp_dbm.png")) > 0
    box = {side.tag.split("}")[1]: float(side.text) for side in document.find(".//LatLonBox", KML)}
    metres_north, metres_east = 111412, 55800  # A degree of WGS 84 at 60 degrees.
    place = [25 + 1500 / metres_east, 60 + 750 / metres_north]
    assert list(map(float, document.find(".//coordinates", KML).text.split(","))) == pytest.approx(place, abs=2e-5)
    rows, columns = np.nonzero(shown)
    middle = [
        np.interp(columns.mean() + 0.5, [0, shown.shape[1]], [box["west"], box["east"]]),
        np.interp(rows.mean() + 0.5, [0, shown.shape[0]], [box["north"], box["south"]]),
    ]
    assert middle == pytest.approx(place, abs=1e-4)
    assert (
        '"A&B"' in document.find(".//Placemark/name", KML).text
        and "<" not in document.find(".//Placemark/name", KML).text
    )


@pytest.mark.parametrize("thickness", [0, 1])
def test_a_profile_finds_the_clearance_over_a_wall(rfsim, thickness):
    wall = {"box": {"min": [300.3, -50, 0], "max": [300.3 + thickness, 50, 18]}, "material": "brick"}
    ends = {"transmitters": [{"position": [0, 0, 20]}], "receivers": [{"position": [1000, 0, z]} for z in (20, 2)]}
    rfsim.run({"frequency": "3.5 GHz", "geometry": [wall], "profiles": True, "solver": {"rays": 1e3}} | ends)
    clear, blocked = rfsim.table("profiles")
    radius = np.sqrt(299792458 / 3.5e9 * 300 * 700 / 1000)
    assert float(clear["tightest_at_m"]) == pytest.approx(301, abs=1)
    assert float(clear["clearance_radii"]) == pytest.approx(2 / radius, abs=0.005)
    assert float(blocked["clearance_m"]) == pytest.approx(2 - 18 * 0.301, abs=0.03)
    assert (rfsim.out / clear["picture"]).exists()


@pytest.mark.gdal
def test_a_profile_has_the_bulge_of_the_earth(rfsim):
    terrain = {"terrain": rfsim.put("flat.asc", raster([[0] * 24] * 3, (-2000, -1500), 1000)), "crs": "local"}
    ends = {"transmitters": [{"position": [0, 0, 30]}], "receivers": [{"position": [20000, 0, 30]}]}
    rfsim.run({"frequency": "6 GHz", "geometry": [terrain], "profiles": True, "solver": {"rays": 1e3}} | ends)
    assert float(rfsim.table("profiles")[0]["clearance_m"]) == pytest.approx(30 - 1e8 / (2 * 4 / 3 * 6371e3), abs=0.05)
