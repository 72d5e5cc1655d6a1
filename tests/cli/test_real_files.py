"""Maps from files that other people made, which are kept outside the project: in RFSIM_SHARED, else in ../shared."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import SHARED

DATA = SHARED / "data"
pytestmark = [pytest.mark.gdal, pytest.mark.skipif(not DATA.exists(), reason=f"{DATA} is absent")]
needs_gdal_programs = pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL's programs are not installed")

# The keys that each file needs, and the width of what it holds in metres.
FILES = {
    "mitsuba/central_park/central_park.xml": ({}, 697),
    "meshes/corti_city.dae": ({"ground_parts": "office.1"}, 830),
    "meshes/manhattan_draco.glb": ({}, 1610),
    "meshes/campus3d/campus.obj": ({"up": "y", "scale": 60}, 985),
    "osm/Helsinki.osm.pbf": ({}, 1012),
    "osm/lisbon.osm": ({}, 476),
    "geojson/kawasaki.geojson": ({}, 2785),
    "geojson/queens_overpass.geojson": ({}, 100),
    "cityjson/delft.json": ({}, 243),
    "cityjson/rotterdam_subset.json": ({"crs": "EPSG:28992"}, 554),
    "cityjson/3dbag_b2.city.json": ({}, 28),
}


def scene_of(*geometry, height=600):
    return {
        "frequency": "3.5 GHz",
        "geometry": list(geometry),
        "transmitters": [{"position": {"x": 0, "y": 0, "height": height}}],
        "map": {},
        "solver": {"rays": 1e3, "max_depth": 0, "diffraction": False, "over_roof": False},
    }


@pytest.mark.parametrize("name", FILES)
def test_buildings_stand_upright_at_their_size_and_cast_shadows(rfsim, name):
    keys, width = FILES[name]
    rfsim.run(scene_of({"file": str(DATA / name)} | keys), "--set", f"map.cell={width / 100}")
    indoor, lit = rfsim.array("indoor") > 0, rfsim.array("line_of_sight") > 0
    assert indoor.shape[1] == pytest.approx(100, abs=1)
    assert 0.003 < indoor.mean() < 0.7
    assert lit[~indoor].mean() > 0.4 > lit[indoor].mean()


@needs_gdal_programs
@pytest.mark.parametrize(("name", "crs"), [("bilbao_DEM.tif", "EPSG:25830"), ("dem_lisbon.tif", "EPSG:3763")])
def test_a_mast_stands_on_the_height_that_gdal_reads_there(rfsim, name, crs):
    raster = DATA / "terrain" / name
    scene = scene_of({"terrain": str(raster), "crs": crs, "size": 200}, height=30)
    rfsim.run(scene, "--set", "map.cell=20")
    resolved = rfsim.summary()["scene"]
    place = f"{resolved['origin']['lon']} {resolved['origin']['lat']}"
    projected = subprocess.check_output(["gdaltransform", "-s_srs", "OGC:CRS84", "-t_srs", crs], input=place, text=True)
    ground = float(subprocess.check_output(["gdallocationinfo", "-valonly", "-geoloc", raster, *projected.split()[:2]]))
    assert resolved["transmitters"][0]["position"][2] == pytest.approx(ground + 30, abs=1.5)


@needs_gdal_programs
@pytest.mark.parametrize("name", ["a.shp", "a.shp.zip", "a.gpkg", "a.fgb"])
def test_other_formats_and_projections_give_the_same_buildings_in_the_right_place(rfsim, name):
    source = DATA / "geojson/queens_overpass.geojson"
    subprocess.run(["ogr2ogr", "-t_srs", "EPSG:2263", rfsim.folder / name, source], check=True, capture_output=True)
    rfsim.run(scene_of({"file": str(source)}, height=20))
    expected = rfsim.array("line_of_sight")
    rfsim.run(scene_of({"file": name}, height=20))
    assert np.mean(rfsim.array("line_of_sight") != expected) < 0.002

    rings = [feature["geometry"]["coordinates"][0][:-1] for feature in json.loads(source.read_text())["features"]]
    middles = "".join("{} {}\n".format(*np.mean(ring, axis=0)) for ring in rings if len(ring) == 4)
    command = ["gdallocationinfo", "-valonly", "-wgs84", rfsim.out / "indoor.tif"]
    assert set(subprocess.check_output(command, input=middles, text=True).split()) == {"1"}


def test_a_school_whose_only_part_is_its_attic_stands_on_the_ground(rfsim):
    street, room = ({"lat": lat, "lon": 24.9520, "height": 2} for lat in (60.17484, 60.17492))
    assert rfsim.sees({"geometry": [{"file": str(DATA / "osm/Helsinki.osm.pbf")}]}, street, room) == [False]
