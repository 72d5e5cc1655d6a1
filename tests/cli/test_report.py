"""report.html in headless Chromium."""

import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, rfsim):
        self.browser.get((rfsim.out / "report.html").as_uri())
        self.wait_for("map")

    def __getitem__(self, identifier):
        return self.browser.find_element(By.ID, identifier)

    def wait_for(self, drawn):
        body = self.browser.find_element(By.TAG_NAME, "body")
        WebDriverWait(self.browser, 30, 0.02).until(
            lambda _: (body.get_attribute("data-drawn") or "").startswith(drawn)
        )

    def pointer(self, canvas, x, y):
        """Moves to a pixel, counted from the middle of a canvas."""
        return webdriver.ActionChains(self.browser, duration=0).move_to_element_with_offset(self[canvas], x, y)

    def read(self, x, y):
        self.pointer("map", x, y).perform()
        east, north, value = re.match(r"x (\S+) m, y (\S+) m(?: · (.*))?", self["readout"].text).groups()
        return float(east), float(north), value

    def pixels(self, canvas):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return np.array(Image.open(io.BytesIO(self[canvas].screenshot_as_png)).convert("RGB")).astype(int)

    def red_pixels(self, canvas):
        pixels = self.pixels(canvas)
        return np.sum(pixels[..., 0] - pixels[..., 1:].max(axis=-1) > 60)


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--enable-unsafe-swiftshader"):
        options.add_argument(flag)
    options.add_argument("--window-size=1000,900")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    page = Page(browser)
    yield page
    assert not page["failure"].text
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_cursor_reads_the_arrays_through_pan_zoom_and_layers(rfsim, block, page):
    rfsim.run(block)
    page.open(rfsim)

    def cell_at(x, y):
        east, north, value = page.read(x, y)
        return (int((north + 40) // 4), int((east + 60) // 4)), value

    Select(page["layer"]).select_by_visible_text("SINR")
    page.wait_for("map sinr_db")
    for x, y in [(-200, -100), (10, 12), (170, 90)]:
        cell, value = cell_at(x, y)
        assert float(value.removesuffix(" dB")) == pytest.approx(rfsim.array("sinr_db")[cell], abs=0.051)

    before = page.read(-200, -100)
    assert before[0] < 0 < before[1]
    page.pointer("map", -200, -100).click_and_hold().move_by_offset(60, 40).release().perform()
    assert page.read(-140, -60) == before
    neighbour = page.read(-40, -60)
    webdriver.ActionChains(page.browser).scroll_from_origin(ScrollOrigin(page["map"], -140, -60), 0, -300).perform()
    assert page.read(-140, -60)[:2] == pytest.approx(before[:2], abs=0.3)
    assert before[0] < page.read(-40, -60)[0] < neighbour[0] - 3

    Select(page["layer"]).select_by_visible_text("Best server")
    page.wait_for("map best_server")
    cell, value = cell_at(0, 0)
    assert value == ["west", "east"][rfsim.array("best_server")[cell]]
    assert len(page["cdf"].find_elements(By.CSS_SELECTOR, "polyline[stroke-width='2']")) == 2
    assert "trace" in page["timings"].text
    assert "max_depth" in page["settings"].text


def test_a_chosen_receiver_shows_its_rays_in_both_views(rfsim, block, page):
    block["receivers"] = [{"name": "a", "position": [30, -30, 1.5]}, {"name": "b", "position": [-30, 30, 1.5]}]
    rfsim.run(block)
    page.open(rfsim)
    Select(page["receiver"]).select_by_visible_text("none")
    without_rays = page.red_pixels("map")
    metres_per_pixel = (page.read(100, 0)[0] - page.read(-100, 0)[0]) / 200
    page.pointer("map", round(-30 / metres_per_pixel), round(-30 / metres_per_pixel)).click().perform()
    assert page["link-title"].text == "Paths to b"
    assert page.red_pixels("map") > without_rays + 200
    delays = sorted(float(row["delay_ns"]) for row in rfsim.table("paths") if row["rx"] == "b")
    shown = sorted(float(cell.text) for cell in page["paths"].find_elements(By.CSS_SELECTOR, "td:last-child"))
    assert shown == pytest.approx(delays, abs=0.051)
    assert len(page["profile"].find_elements(By.TAG_NAME, "circle")) == len(delays)

    page["show-city"].click()
    page.wait_for("city")
    draped, with_rays = page.pixels("city"), page.red_pixels("city")
    assert np.mean(np.ptp(draped, axis=-1) > 40) > 0.1  # The map's colours among the greys.
    Select(page["receiver"]).select_by_visible_text("none")
    assert page.red_pixels("city") < with_rays - 30
    page.pointer("city", 0, 0).click_and_hold().move_by_offset(150, 0).release().perform()
    assert np.mean(np.abs(page.pixels("city") - draped) > 30) > 0.03


def test_names_stay_text(rfsim, block, page):
    name = "</script><i id=x>&lt;"
    block["transmitters"][0] |= {"name": name, "position": [0, 0, 5]}  # Indoors, so that a warning names it.
    block["receivers"] = [{"name": name, "position": [5, 5, 1.5]}]
    rfsim.run(block)
    page.open(rfsim)
    for place in ("warnings", "link-title", "paths", "settings"):
        assert name in page[place].text
    assert not page.browser.find_elements(By.ID, "x")


def test_a_big_map_is_thinned_and_says_so(rfsim, block, page):
    block |= {"geometry": [], "transmitters": block["transmitters"][:1], "map": {"size": [5000, 40], "cell": 1}}
    rfsim.run(block)
    page.open(rfsim)
    assert "one pixel of every 2 by 2" in page["notes"].text
    east, _, value = page.read(300, 0)
    expected = 10 * np.log10(rfsim.array("path_gain")[0, 20, int(east + 2500)])
    assert float(value.removesuffix(" dB")) == pytest.approx(expected, abs=0.1)


def test_measurements_are_shown(rfsim, block, page):
    (rfsim.folder / "drive.csv").write_text("tx,x,y,z,value\nwest,-50,20,2,-40\nwest,30,30,2,-55\neast,20,-30,2,-60\n")
    del block["map"]
    rfsim.run(block | {"measurements": {"file": "drive.csv"}})
    page.open(rfsim)
    assert f"{rfsim.summary()['measurements']['scores']['prediction']['rmse_db']:.1f}"[:-1] in page["scores"].text
    pictures = page["measurement-pictures"].find_elements(By.TAG_NAME, "img")
    assert [picture.get_property("naturalWidth") > 900 for picture in pictures] == [True, True]
