"""Buildings from map data and city models, probed by lines of sight."""

import json
import re

import pytest
from conftest import seed

pytestmark = pytest.mark.gdal
DEGREE_M = (111319.49, 110574.27)  # At the equator.
SLOPE = "ncols 3\nnrows 3\nxllcenter -200\nyllcenter -200\ncellsize 200\n" + "80 100 120\n" * 3


def footprint(west, south, east, north, tags):
    ring = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    polygon = {"type": "Polygon", "coordinates": [[[x / DEGREE_M[0], y / DEGREE_M[1]] for x, y in ring]]}
    return {"type": "Feature", "properties": tags, "geometry": polygon}


def item(rfsim, *features, name="a.geojson"):
    return {"file": rfsim.put(name, json.dumps({"type": "FeatureCollection", "features": features}))}


def town(*items):
    return {"origin": {"lat": 0, "lon": 0}, "geometry": list(items)}


def assert_top(rfsim, scene, y, z, x=-50):
    """A level line along x passes just above z, and not just below."""
    assert [rfsim.sees(scene, [x, y, z + step], [x + 150, y, z + step])[0] for step in (0.1, -0.1)] == [True, False]


@pytest.mark.parametrize(
    ("tags", "y", "z"),
    [
        ({"building:levels": "2", "roof:levels": "1"}, 1, 9),
        ({"building:levels": "2", "roof:height": "5"}, 1, 11),
        ({"height": "12", "roof:height": "4", "roof:shape": "gabled"}, 5, 12),
        ({"height": "12", "roof:height": "4", "roof:shape": "gabled"}, 2.5, 10),
        ({"height": "12", "roof:height": "4", "roof:shape": "gabled", "roof:orientation": "across"}, 1, 12),
        ({"height": "12", "roof:height": "4", "roof:shape": "pyramidal"}, 7.5, 10),
        ({"height": "12", "roof:height": "4", "roof:shape": "skillion", "roof:direction": "S"}, 2.5, 9),
        ({"height": 12, "roof_height": 4, "roof_shape": "hipped"}, 2.5, 10),
        ({"num_floors": 4}, 1, 12),
    ],
)
def test_roofs_are_as_the_tags_specify(rfsim, tags, y, z):
    assert_top(rfsim, town(item(rfsim, footprint(0, 0, 30, 10, {"building": "yes"} | tags))), y, z)


def test_osm_counts_from_the_lowest_ground(rfsim):
    house = item(rfsim, footprint(0, 0, 40, 10, {"building": "yes", "height": "20"}))
    assert_top(rfsim, town(house, {"terrain": rfsim.put("dem.asc", SLOPE), "crs": "local"}), 5, 120)


def test_a_part_in_the_air_stands_on_its_outline_but_a_canopy_does_not(rfsim):
    outline = footprint(0, 0, 20, 20, {"building": "yes", "building:levels": "3"})
    attic = footprint(0, 0, 20, 20, {"building:part": "yes", "min_height": "9", "height": "12"})
    assert rfsim.sees(town(item(rfsim, outline, attic)), [-50, 5, 2], [50, 5, 2]) == [False]
    canopy = footprint(0, 0, 20, 20, {"building": "roof", "height": "5"})
    assert rfsim.sees(town(item(rfsim, canopy)), [-50, 5, 2], [50, 5, 2]) == [True]


def test_overtures_outline_gives_way_to_parts_from_another_file(rfsim):
    outline = item(rfsim, footprint(0, 0, 20, 20, {"id": "a", "height": 60, "has_parts": True}))
    tower = footprint(0, 0, 20, 5, {"id": "b", "building_id": "a", "height": 60})
    hall = footprint(0, 5, 20, 20, {"id": "c", "building_id": "a", "height": 8})
    assert_top(rfsim, town(outline, item(rfsim, tower, hall, name="parts.geojson")), 12, 8)
    assert_top(rfsim, town(outline), 12, 60)


def test_osm_from_overpass_and_editors_is_read(rfsim):
    scene = town({"file": rfsim.put("a.osm", seed("osm/seed"))})
    assert_top(rfsim, scene, 2, 12, x=-100)
    assert_top(rfsim, scene, 2, 20, x=50)


def barn(rfsim, text=None, **keys):
    return {"geometry": [{"file": rfsim.put("a.gml", text or seed("citygml/seed")), "crs": "local"} | keys]}


def test_citygml_is_read_at_its_highest_level_of_detail_or_the_one_asked_for(rfsim):
    assert_top(rfsim, barn(rfsim), 2.5, 8)
    assert_top(rfsim, barn(rfsim), 4.5, 9.6)
    assert "Road" in rfsim.warnings("features_left_out")[0]
    assert rfsim.sees(barn(rfsim, lod=1), [10, -20, 8.5], [10, 30, 8.5]) == [True]
    assert rfsim.sees(barn(rfsim), [10, -20, 8.5], [10, 30, 8.5]) == [False]


def test_a_surface_that_a_solid_refers_to_is_crossed_once_and_a_closure_never(rfsim):
    shell = {"buildings": {"model": "shell"}}
    wall = {"geometry": [{"box": {"min": [0, 0, 0], "max": [0, 10, 6]}}]}
    link = ([-50, 5, 3], [50, 5, 3])
    assert rfsim.links(barn(rfsim) | shell, *link) == pytest.approx(rfsim.links(wall, *link), abs=0.01)
    assert not rfsim.warnings("duplicate_faces")


@pytest.mark.parametrize(
    ("srs", "position"),
    [
        ("urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH", lambda x, y, z: (500000 + x, 5316300.2 + y, z)),
        ("urn:ogc:def:crs,crs:EPSG::25832,crs:EPSG::5783", lambda x, y, z: (32500000 + x, 5316300.2 + y, z)),
        ("http://www.opengis.net/def/crs/EPSG/0/4979", lambda x, y, z: (48 + y / 111190, 9 + x / 74625, z)),
    ],
)
def test_citygml_lands_where_its_reference_system_says(rfsim, srs, position):
    def moved(match):
        numbers = list(map(float, match[1].split()))
        corners = [position(*numbers[i : i + 3]) for i in range(0, len(numbers), 3)]
        return f'<gml:posList srsName="{srs}">' + " ".join(str(value) for corner in corners for value in corner)

    text = re.sub("<gml:posList>([^<]*)", moved, seed("citygml/seed"))
    assert_top(rfsim, {"origin": {"lat": 48, "lon": 9}, "geometry": [{"file": rfsim.put("a.xml", text)}]}, 2.5, 8)


def test_cityjson_instances_are_placed(rfsim):
    wall = {"type": "MultiSurface", "lod": "2", "boundaries": [[[0, 1, 2, 3]]]}
    doubled = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]
    instance = {"type": "GeometryInstance", "template": 0, "boundaries": [0], "transformationMatrix": doubled}
    model = {
        "type": "CityJSON",
        "version": "2.0",
        "vertices": [[5, 100, 0]],
        "geometry-templates": {"templates": [wall], "vertices-templates": [[0, 0, 0], [0, 5, 0], [0, 5, 4], [0, 0, 4]]},
        "CityObjects": {"a": {"type": "Building", "geometry": [instance]}},
    }
    assert_top(rfsim, {"geometry": [{"file": rfsim.put("a.json", json.dumps(model)), "crs": "local"}]}, 109, 8)


def test_a_mesh_in_earth_centred_coordinates_stands_at_its_latitude(rfsim):
    # A wall on the meridian of Greenwich at 45 degrees north, 40 m wide and from 0 to 20 m up.
    corners = [(-20, 0), (20, 0), (20, 20), (-20, 20)]
    obj = "".join(
        f"v {4517590.879 + (up - north) * 0.5**0.5} 0 {4487348.409 + (up + north) * 0.5**0.5}\n"
        for north, up in corners
    )
    mesh = {"file": rfsim.put("a.obj", obj + "f 1 2 3 4\n"), "crs": "EPSG:4978"}
    assert_top(rfsim, {"origin": {"lat": 45, "lon": 0}, "geometry": [mesh]}, 0, 20)


def insite(rfsim, change=str):
    city, terrain = (change(seed(f"insite/seed-{kind}")) for kind in ("city", "terrain"))
    return {"geometry": [{"file": rfsim.put("a.city", city)}, {"terrain": rfsim.put("a.ter", terrain)}]}


def test_insite_buildings_stand_on_their_terrain_with_their_own_material(rfsim):
    assert_top(rfsim, insite(rfsim), 0, 35)
    assert rfsim.summary()["scene"]["origin"] == {"lat": 48.1, "lon": 11.5}
    wall = {"geometry": [{"box": {"min": [0, -9, 0], "max": [0, 9, 40]}, "material": "own"}]}
    wall["materials"] = {"own": {"permittivity": 4.5, "conductivity": 0.02, "thickness": 0.3}}
    expected = rfsim.links(wall, [-50, 0, 30], [50, 0, 30])
    ends = [{"x": -50, "y": 0, "height": 15}, {"x": 50, "y": 0, "height": 5}]
    for change in (str, str.upper, lambda text: text.replace("\n", "\r\n").replace(" ", "\t")):
        assert rfsim.links(insite(rfsim, change), *ends) == pytest.approx(expected, abs=0.01)


def test_damage_and_unknown_formats_are_named(rfsim, block):
    def refusal(name, text):
        return rfsim.run(block | {"geometry": [{"file": rfsim.put(name, text), "crs": "local"}]}, status=2).stderr

    assert "a.city:32: expected a number" in refusal("a.city", seed("insite/seed-city").replace("0.000 -20", "x -20"))
    assert "a.gml:19: expected a number" in refusal("a.gml", seed("citygml/seed").replace("56", "5o"))
    assert all(name in refusal("a.odb", "WinProp") for name in ("CityGML", "InSite", "OSM", ".obj"))
