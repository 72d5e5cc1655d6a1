"""Drawings that become rooms."""

import pytest
from conftest import free_space_db

pytestmark = pytest.mark.gdal


def outline(layer, west, south, east, north):
    corners = [(west, south), (east, south), (east, north), (west, north)]
    return [(layer, *corners[i - 1], *corners[i]) for i in range(4)]


def drawing(rfsim, lines, more="", **keys):
    """Without furniture, so that the walls alone show."""
    entities = more + "".join("0 LINE 8 {} 10 {} 20 {} 11 {} 21 {} ".format(*line) for line in lines)
    text = f"0 SECTION 2 HEADER 9 $INSUNITS 70 6 0 ENDSEC 0 SECTION 2 ENTITIES {entities}0 ENDSEC 0 EOF "
    return {
        "geometry": [{"file": rfsim.put("plan.dxf", text.replace(" ", "\n")), "material": "brick"} | keys],
        "clutter": "none",
    }


def sheets(material, thickness, *corners):
    boxes = [{"box": {"min": low, "max": high}, "material": material} for low, high in corners]
    return {"geometry": boxes, "materials": {material: {"thickness": thickness}}}


HOUSE = outline("WALL", 0, 0, 20, 10)
ACROSS = ([5, 5, 1.5], [15, 5, 1.5])
PARTITION = ([10, 0, 0], [10, 10, 3])


@pytest.mark.parametrize(
    ("lines", "material", "thickness"),
    [
        (outline("WALL", 9.88, 0, 10.12, 10), "brick", 0.24),
        ([("WALL", x, 0, x, 10) for x in (9.85, 9.9, 10.15)], "brick", 0.3),
        ([("WALL", 10, 0, 10, 10)] * 2, "brick", 0.1),
        (outline("A-GLAZ", 9.9, 0, 10.1, 10), "glass", 0.006),
        ([("A-DOOR", 10, 0, 10, 10)], "wood", 0.04),
    ],
)
def test_what_is_drawn_is_one_slab(rfsim, lines, material, thickness):
    expected = rfsim.links(sheets(material, thickness, PARTITION), *ACROSS)
    assert rfsim.links(drawing(rfsim, HOUSE + lines), *ACROSS) == pytest.approx(expected, abs=0.01)


def test_a_filled_wall_is_one_slab_and_what_cannot_be_read_is_named(rfsim):
    expected = rfsim.links(sheets("brick", 0.24, PARTITION), *ACROSS)
    solid = "0 SOLID 8 WALL 10 9.88 20 0 11 10.12 21 0 12 9.88 22 10 13 10.12 23 10 0 AEC_WALL 8 WALL "
    assert rfsim.links(drawing(rfsim, HOUSE, solid), *ACROSS) == pytest.approx(expected, abs=0.01)
    assert "AEC_WALL" in rfsim.warnings("features_left_out")[0]


def test_a_line_is_as_high_as_its_thickness_and_not_its_pen(rfsim):
    for code, sees in [(39, [True, False]), (370, [False, False])]:
        counter = drawing(rfsim, HOUSE, f"0 LINE 8 WALL {code} 1 10 10 20 0 11 10 21 10 ")
        assert rfsim.sees(counter, [5, 5, 1], [15, 5, 1.1], [15, 5, 0.9]) == sees


def test_closed_lines_can_be_the_footprints_of_buildings(rfsim):
    ring = "0 LWPOLYLINE 8 A 90 4 70 1 39 12 10 0 20 0 10 9 20 0 10 9 20 9 10 0 20 9 "
    block = drawing(rfsim, [], ring, walls=False)
    assert rfsim.sees(block, [4, 4, 50], [4, 5, 12.1], [4, 5, 11.9]) == [True, False]


def test_merged_walls_leave_no_crack_at_corners(rfsim):
    plan = drawing(rfsim, outline("WALL", 0, 0, 10, 10) + outline("WALL", 0.3, 0.3, 9.7, 9.7))
    ends = [[x + shift, y, 1.5] for x in (-5, 15) for y in (-5, 15) for shift in (-0.3, -0.05, 0.05, 0.3)]
    assert not any(rfsim.sees(plan, [5, 5, 1.5], *ends))


def test_furniture_is_no_wall_unless_its_layer_is_named(rfsim):
    lines = HOUSE + outline("A-FURN", 9, 4, 11, 6)
    assert rfsim.sees(drawing(rfsim, lines), *ACROSS) == [True]
    assert "A-FURN" in rfsim.warnings("features_left_out")[0]
    assert rfsim.sees(drawing(rfsim, lines, layers="*"), *ACROSS) == [False]


def test_storeys_are_divided_by_one_slab_each(rfsim):
    link = ([5, 5, 1.5], [6, 5, 8])
    expected = rfsim.links(sheets("concrete", 0.2, *[([0, 0, z], [20, 10, z]) for z in (3.5, 7)]), *link)
    assert rfsim.links(drawing(rfsim, HOUSE, storeys=3, level_height=3.5), *link) == pytest.approx(expected, abs=0.01)


def test_the_ceiling_follows_the_rooms_and_can_be_left_off(rfsim):
    corners = [(0, 0), (30, 0), (30, 10), (10, 10), (10, 30), (0, 30), (0, 1)]
    wings = [("WALL", *corners[i], *corners[i + 1]) for i in range(6)]
    assert rfsim.sees(drawing(rfsim, wings), [12, 12, 500], [5, 25, 1], [16, 16, 1]) == [False, True]
    assert rfsim.sees(drawing(rfsim, wings, ceiling=False), [12, 12, 500], [5, 25, 1]) == [True]
    assert rfsim.sees(drawing(rfsim, wings) | {"format_version": 1}, [12, 12, 500], [5, 25, 1]) == [True]


@pytest.mark.parametrize(("loss", "frequency"), [(0.5, 2.4e9), (3, 5.5e9), (12, 0.8e9), (40, 28e9)])
def test_a_wall_given_by_its_loss_has_that_loss(rfsim, loss, frequency):
    plan = drawing(rfsim, HOUSE + outline("WALL", 9.9, 0, 10.1, 10), material="drywall")
    gains = rfsim.links(plan | {"materials": {"drywall": {"loss": loss}}, "frequency": frequency}, *ACROSS)
    assert gains == pytest.approx([free_space_db(10, frequency) - loss], abs=0.01)


@pytest.mark.parametrize(("frequency", "has_rsrp"), [("5.2 GHz", False), ("2437 MHz", False), ("3.5 GHz", True)])
def test_wifi_indoors_is_not_reported_as_a_mobile_network(rfsim, frequency, has_rsrp):
    scene = {"frequency": frequency, "transmitters": [{"position": [5, 5, 2.5]}], "map": {}, "solver": {"rays": 1e4}}
    said = rfsim.run(scene | drawing(rfsim, HOUSE)).stdout
    assert ("RSRP" in said, (rfsim.out / "rsrp_dbm.png").exists()) == (has_rsrp, has_rsrp)
    assert rfsim.summary()["scene"]["indoor"]
    assert not rfsim.warnings("transmitter_covered")


@pytest.mark.parametrize("material", ["brick", "drywall"])
def test_a_plan_comes_back_from_its_summary_and_its_export(rfsim, material):
    lines = HOUSE + outline("WALL", 9.8, 0, 10.2, 10) + [("DOOR", 12, 4, 12, 6)]
    plan = drawing(rfsim, lines, storeys=2, material=material)
    link = ([5, 5, 1.5], [15, 5, 1.5], [15, 5, 4.5])
    expected = rfsim.links(plan | {"materials": {material: {"loss": 7}}}, *link)
    rfsim("scene.yaml", "--export-geometry", "plan.glb")
    rfsim.run(rfsim.summary()["scene"])
    assert rfsim.gains() == expected
    assert rfsim.links({"geometry": [{"file": "plan.glb"}], "clutter": "none"}, *link) == pytest.approx(
        expected, abs=0.01
    )
