"""Surface models, and rasters that name other sources."""

import select
import socket

import numpy as np
import pytest
from conftest import free_space_db

pytestmark = pytest.mark.gdal
X, Y = np.meshgrid(np.arange(-50, 51), np.arange(50, -51, -1))
GROUND = 200 + 0.02 * Y


def grid(rfsim, name, heights):
    rows = "\n".join(" ".join(f"{height:.2f}" for height in row) for row in heights)
    return rfsim.put(name, f"ncols 101\nnrows 101\nxllcenter -50\nyllcenter -50\ncellsize 1\n{rows}\n")


def standing():
    """A block with a tower on it, and a grove."""
    heights = np.zeros(X.shape)
    heights[(abs(X) < 15) & (abs(Y - 20) < 15)] = 12
    heights[(abs(X) < 5) & (abs(Y - 27) < 5)] = 30
    grove = (abs(X) <= 10) & (abs(Y + 25) <= 10)
    heights[grove] = np.random.default_rng(1).uniform(8, 14, grove.sum())
    return heights


def surface(rfsim, heights):
    items = [{"terrain": grid(rfsim, "dem.asc", GROUND)}, {"file": grid(rfsim, "dsm.asc", heights)}]
    return {"geometry": [item | {"crs": "local"} for item in items]}


@pytest.mark.parametrize("counted_from", [GROUND, 0])
def test_a_surface_model_gives_buildings_and_trees(rfsim, counted_from):
    scene = surface(rfsim, counted_from + standing())

    def gain(y, height):
        return rfsim.links(scene, *({"x": x, "y": y, "height": height} for x in (-40, 40)))[0] - free_space_db(80)

    assert [gain(*line) for line in [(12, 11), (27, 29)]] == [-np.inf, -np.inf]
    assert [gain(*line) for line in [(12, 13), (27, 31), (0, 2), (-25, 15)]] == pytest.approx([0] * 4, abs=0.01)
    assert -25 < gain(-25, 5) < -5


def test_a_surface_model_without_its_terrain_is_refused(rfsim, block):
    block["geometry"] = surface(rfsim, GROUND + standing())["geometry"][1:]
    assert "terrain:" in rfsim.run(block, status=2).stderr


@pytest.mark.parametrize("mark", [-9999, -32768, -3.4e38, 32767])
def test_gaps_are_filled_before_the_raster_is_resampled(rfsim, mark):
    heights = np.where((X == 0) & (Y == 0), mark, 100.0)
    scene = {"geometry": [{"terrain": grid(rfsim, "dem.asc", heights), "crs": "local", "cell": 0.7}]}
    rfsim.links(scene, [0, 0, 200], *({"x": x, "y": 0.3, "height": 1} for x in np.arange(-2, 2, 0.4)))
    assert {float(row["z"]) for row in rfsim.table("receivers")} == {101}


def mosaic(source, relative=0):
    return (
        '<VRTDataset rasterXSize="101" rasterYSize="101"><GeoTransform>-50.5,1,0,50.5,0,-1</GeoTransform>'
        f'<VRTRasterBand dataType="Float32" band="1"><SimpleSource><SourceFilename relativeToVRT="{relative}">{source}'
        "</SourceFilename><SourceBand>1</SourceBand></SimpleSource></VRTRasterBand></VRTDataset>"
    )


def test_a_mosaic_of_local_files_is_read(rfsim):
    terrain = {"terrain": rfsim.put("all.vrt", mosaic(grid(rfsim, "dem.asc", GROUND), 1)), "crs": "local"}
    rfsim.links({"geometry": [terrain]}, [0, 0, 300], {"x": 0, "y": 25, "height": 1})
    assert float(rfsim.table("receivers")[0]["z"]) == pytest.approx(201.5)


WMS = (
    '<GDAL_WMS><Service name="TMS"><ServerUrl>{url}</ServerUrl></Service><DataWindow><UpperLeftX>-50</UpperLeftX>'
    "<UpperLeftY>50</UpperLeftY><LowerRightX>50</LowerRightX><LowerRightY>-50</LowerRightY><TileLevel>0</TileLevel>"
    "</DataWindow><BandsCount>1</BandsCount><Timeout>2</Timeout></GDAL_WMS>"
)
LINKED_CRS = '{"type": "FeatureCollection", "crs": {"type": "link", "properties": {"href": "{url}"}}, "features": []}'


@pytest.mark.parametrize(
    ("item", "files"),
    [
        ({"terrain": "/vsicurl/{url}"}, {}),
        ({"terrain": "a.xml"}, {"a.xml": WMS}),
        ({"terrain": "a.vrt"}, {"a.vrt": mosaic("/vsicurl/{url}")}),
        ({"terrain": "a.vrt"}, {"a.vrt": mosaic("/vsizip//vsicurl/{url}.zip/a.tif")}),
        ({"terrain": "a.vrt"}, {"a.vrt": mosaic("b.tif", 1), "b.tif": WMS}),
        ({"file": "a.vrt"}, {"a.vrt": mosaic("b.vrt", 1), "b.vrt": mosaic("{url}")}),
        ({"terrain": "a.vrt"}, {"a.vrt": mosaic('NETCDF:"{url}":z')}),
        ({"terrain": "dem.asc", "crs": "{url}"}, {}),
        ({"file": "a.geojson"}, {"a.geojson": LINKED_CRS}),
    ],
)
def test_no_file_makes_rfsim_open_a_network_address(rfsim, block, item, files):
    grid(rfsim, "dem.asc", GROUND)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/dem.tif"
        for name, text in files.items():
            rfsim.put(name, text.replace("{url}", url))
        item = {"crs": "local"} | {key: value.replace("{url}", url) for key, value in item.items()}
        rfsim.run(block | {"geometry": [item]}, status=2, env={"GDAL_HTTP_TIMEOUT": "2"})
        assert select.select([server], [], [], 0)[0] == []
