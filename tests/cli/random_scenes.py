"""Draws small scenes in which every feature of a scene file may meet every other."""

import json
import math
import random

from conftest import FAULTS, seed

LAT, LON = 48.1, 11.5
HALF_M = 120


class SceneDraw:
    """`scene` and the `words` to run it with. The files that it names are put in the program's folder."""

    def __init__(self, rfsim, number):
        self.put, self.dice = rfsim.put, random.Random(number)
        self.scene, self.words = {}, []
        self.on_earth = self.chance(0.6)
        self.geometry()
        self.model()
        self.transmitters()
        self.requests()
        self.motion()
        self.solver()
        keys = list(self.scene)
        self.dice.shuffle(keys)
        self.scene = {key: self.scene[key] for key in keys}

    def chance(self, share=0.3):
        return self.dice.random() < share

    def one_of(self, *choices):
        return self.dice.choice(choices)

    def number(self, low, high):
        return round(self.dice.uniform(low, high), 2)

    def some(self, share=0.3, **keys):
        return {key: value for key, value in keys.items() if self.chance(share)}

    def degrees(self, x, y):
        return round(LON + x / 111_320 / math.cos(math.radians(LAT)), 7), round(LAT + y / 111_200, 7)

    def position(self, low, high):
        x, y = self.number(-HALF_M, HALF_M), self.number(-HALF_M, HALF_M)
        lon, lat = self.degrees(x, y)
        place = {"lat": lat, "lon": lon} if self.on_earth and self.chance(0.5) else {"x": x, "y": y}
        return place | {"height": self.number(low, high)}

    def box(self, most_m=30):
        x, y = self.number(-HALF_M, HALF_M), self.number(-HALF_M, HALF_M)
        return {
            "min": [x, y, 0],
            "max": [x + self.number(2, most_m), y + self.number(2, most_m), self.number(2, most_m)],
        }

    def raster(self, name, value, posts=8, side_m=600):
        """With the keys that a scene names it by."""
        corner = self.degrees(-side_m / 2, -side_m / 2) if self.on_earth else (-side_m / 2,) * 2
        step = side_m / posts / (74_000 if self.on_earth else 1)
        rows = (" ".join(str(value(column, row)) for column in range(posts)) for row in range(posts))
        head = f"ncols {posts}\nnrows {posts}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\ncellsize {step}\n"
        return self.put(name, head + "\n".join(rows) + "\n"), {"crs": "EPSG:4326" if self.on_earth else "local"}

    def footprints(self):
        features = []
        for index in range(self.dice.randint(1, 5)):
            (west, south, _), (east, north, height) = self.box().values()
            ring = [(west, south), (east, south), (east, north), (west, north), (west, south)]
            ring = [self.degrees(*corner) for corner in ring] if self.on_earth else ring
            roof = {"roof:shape": self.one_of("gabled", "hipped", "skillion"), "roof:height": 1}
            tags = {"building": self.one_of("yes", "yes", "roof"), "name": f"house {index}"}
            tags |= self.some(0.7, height=height + 3) | self.some(min_height=2.5) | (roof if self.chance() else {})
            tags = {"natural": "wood"} if index > 0 and self.chance(0.2) else tags
            shape = {"type": "Polygon", "coordinates": [ring]}
            features.append({"type": "Feature", "properties": tags, "geometry": shape})
        file = self.put("houses.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
        return (
            {"file": file}
            | ({} if self.on_earth else {"crs": "local"})
            | self.some(own_materials=True, default_height=7)
        )

    def geometry(self):
        mesh = "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\no tent\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
        items = [self.footprints()] if self.chance(0.6) else []
        items += [{"box": self.box(), "material": self.one_of("brick", "metal", "glass", "own")}] * self.chance(0.5)
        items += [{"file": self.put("tent.obj", mesh), "offset": [20, -30, 0], "rotation": 20}] * self.chance()
        items += [{"file": self.put("hall.gml", seed("citygml/seed")), "crs": "local"}] * self.chance(0.15)
        plan = {"file": str(FAULTS / "plan_has_no_ceiling/plan.dxf")} | self.some(storeys=2)
        items += [plan] * self.chance(0.15)
        ground = self.one_of("terrain", "terrain", "flat", "city", "none")
        if ground == "terrain":
            file, keys = self.raster("hills.asc", lambda *_: self.number(-2, 9))
            items.append({"terrain": file} | keys | self.some(water_level=0))
        elif ground == "city":
            items.append({"city": {"blocks": [2, 1], "seed": self.dice.randrange(9)}} | self.some(own_materials=True))
        elif ground == "flat":
            items.append({"ground": self.one_of(True, {"size": 500, "z": -1})})
        if self.chance(0.15):
            file, keys = self.raster("roofs.asc", lambda x, y: 12 * (3 < x < 9 and 4 < y < 12), posts=16, side_m=32)
            items.append({"file": file, "above_ground": True} | keys)
        self.dice.shuffle(items)
        self.scene["geometry"] = items
        places_itself = any(item.get("file") == "houses.geojson" or "terrain" in item for item in items)
        if self.on_earth and (self.chance(0.6) or not places_itself):
            self.scene["origin"] = {"lat": LAT, "lon": LON}

    def model(self):
        lobe = self.one_of("lambertian", "directive", "degli_esposti", "backscattering")
        own = self.one_of({"loss": 6}, {"base": "wood"}, {"permittivity": 4, "conductivity": 0.1, "thickness": ".inf"})
        if self.chance(0.2):
            own = {"layers": [{"base": "glass", "thickness": "4 mm"}, own | {"thickness": 0.05}]}
        self.scene["materials"] = {"own": own | self.some(0.5, scattering=0.4, lobe=lobe, cross_polarization=0.2)}
        file, keys = self.raster("cover.asc", lambda *_: self.one_of(10, 30, 50, 80))
        self.scene |= self.some(
            land_cover={"file": file} | keys,
            vegetation=[{"box": self.box(60)} | self.some(loss=0.3)],
            atmosphere=self.some(0.5, gas=self.chance(), temperature=30, rain=20, clutter_loss=0.02),
            buildings=self.some(0.6, model=self.one_of("shell", "facade"), entry="efficient"),
            prediction=self.one_of("traced", "expected"),
            clutter=self.one_of("auto", "none", "town", "leafy", "furnished"),
            clutter_model={"density": self.number(0, 3), "absorption": 2, "scattering": self.number(-5, 5)},
            blend={"median_weight": self.number(0, 1), "in_sight": self.number(0, 1)},
            earth={"k": self.one_of(1, ".inf")},
        )
        self.scene |= self.some(0.1, format_version=self.one_of(1, 2), indoor=self.chance(0.5))
        network = self.some(load=0.4, downlink_share=0.7, noise_figure=9, overlap=3, subcarrier_spacing="30 kHz")
        if self.scene.get("prediction") == "expected":
            network |= self.some(0.5, location_probability="95%")
        self.scene["network"] = network

    def antenna(self, sends):
        pattern = self.one_of("isotropic", "dipole", "half_wave_dipole", "tr38901", "sector", "sector", "panel.msi")
        self.put("panel.msi", seed("msi/seed"))
        antenna = (
            {"pattern": pattern} | self.some(polarization=self.one_of("H", "cross", "VH")) | self.some(0.1, roll=30)
        )
        aim = {"azimuth": self.number(0, 360), "downtilt": self.number(-5, 12)}
        antenna |= {"look_at": [5, 5, 1]} if self.chance(0.15) else aim
        if self.chance():
            steering = [{"steering": {"azimuth": 20}}, {"weights": [1, [0, 1], -1, 0.5]}, {}]
            steering += [{"beams": [{"azimuth": -30}, {"azimuth": 30, "downtilt": 5}]}] * (2 * sends)
            antenna |= {"array": {"rows": 2, "cols": 2}} | self.one_of(*steering)
        return antenna

    def transmitters(self):
        self.scene["frequency"] = self.one_of("150 MHz", "868 MHz", "1.8 GHz", "3.5 GHz", "5.5 GHz", "28 GHz", "60 GHz")
        self.scene |= self.some(bandwidth=self.one_of("125 kHz", "5 MHz", "100 MHz"))
        places = [self.position(2, 40) for _ in range(self.dice.randint(1, 3))]
        places += places[:1] * self.dice.randrange(2)
        self.senders = [{"name": f"Mäst {i}", "position": place} for i, place in enumerate(places)]
        self.scene["transmitters"] = self.senders
        if self.chance(0.2):
            rows = (
                f"{each['name']};{self.number(-99, 99)};{self.number(-99, 99)};25;{self.number(0, 360)}\n"
                for each in self.senders
            )
            table = self.put("sites.csv", "Cell ID;x;y;Height;Azimuth\n" + "".join(rows))
            self.scene["transmitters"] = {"file": table, "defaults": {"pattern": "sector"}}
            return
        for sender in self.senders:
            sender["antenna"] = self.antenna(sends=True)
            sender |= self.some(0.2, frequency="2.1 GHz", power="20 W", feeder_loss=2, technology="other")

    def map(self):
        heights = self.one_of({}, {}, {"height": 12}, {"floors": 2}, {"heights": [1.5, 20]})
        options = self.some(
            0.2, delay_spread=True, building_height=True, per_transmitter=False, reach=60, by_building=True
        )
        options |= self.some(0.2, classes={"rsrp_dbm": [-100, -80], "field_v_m": 1})
        self.scene["map"] = {"center": [0, 0], "size": [self.number(60, 260), 90], "cell": 15} | heights | options
        if self.chance():
            file, keys = self.raster("people.asc", lambda *_: self.dice.randint(1, 50))
            self.scene["population"] = {"file": file} | keys

    def receivers(self):
        listed = [{"position": self.position(1, 15), "antenna": self.antenna(sends=False)} for _ in range(2)]
        listed += [{"position": self.senders[0]["position"]}] * self.chance(0.2)
        route = {"route": {"points": [[-40, 5], [30, 45]], "spacing": 40, "speed": 3}}
        table = {"file": self.put("users.csv", "x,y,height\n3,4,1.5\n-70,22,9\n")}
        dropped = {"random": {"count": 2, "radius": 100}, "antenna": self.antenna(sends=False)}
        self.scene["receivers"] = self.one_of(listed, listed, route, table, dropped)
        channel = {"subcarriers": 3} | self.some(max_paths=4, normalize_delays=False, exact_arrays=True)
        channel |= {"num_time_steps": 2, "sampling_frequency": "1 kHz"} if self.chance() else {}
        channel |= self.some(taps={"bandwidth": "10 MHz", "l_min": -1, "l_max": 3})
        self.scene |= self.some(0.5, channel=channel) | self.some(0.1, profiles=True)
        if not any("frequency" in sender for sender in self.senders):
            self.scene |= self.some(0.2, deepmimo=True)

    def measurements(self):
        cells = (self.one_of(*self.senders)["name"] for _ in range(24))
        rows = (f"{cell},{self.number(-99, 99)},{self.number(-99, 99)},{self.number(-110, -60)}\n" for cell in cells)
        table = self.put("drive.csv", "tx,x,y,value\n" + "".join(rows))
        self.scene["measurements"] = {"file": table, "height": 1.5} | self.some(floor=-130, offset_by="tx")
        if self.chance(0.5) and not any("beams" in sender.get("antenna", {}) for sender in self.senders):
            self.words = ["--calibrate", *self.one_of([], ["--fit", "permittivity=1:30"])]

    def requests(self):
        wanted = self.one_of(*[{"map"}, {"receivers"}, {"map", "receivers"}, {"map", "receivers"}])
        for request in sorted(wanted) + ["measurements"] * self.chance(0.2):
            getattr(self, request)()
        if "map" in wanted and not self.words and self.chance(0.25):
            goal = self.one_of("throughput", "sinr", "rsrp")
            self.scene["optimize"] = {"goal": goal, "sites": 1, "cells": "all"} | self.some(0.5, tilt=[2, 4], azimuth=5)
            self.words = ["--optimize"]

    def motion(self):
        route = {"points": [[0, 0], [40, 9], [40, 50]], "speed": 20}
        car = {"box": self.box(5), "material": "metal"} | self.one_of(
            {"velocity": [9, 0, 0], "rotation": 30}, {"route": route}
        )
        objects = self.some(car=car | self.some(0.3, rcs=self.one_of("car", -3)))
        rim = [[-9 + math.cos(i * math.pi / 6) / 4, 4 + math.sin(i * math.pi / 6) / 4] for i in range(12)]
        sides = [
            face for i in range(0, 24, 2) for face in ([i, i + 1, (i + 2) % 24], [i + 1, (i + 3) % 24, (i + 2) % 24])
        ]
        post = {"vertices": [[*point, z] for point in rim for z in (0, 8)], "triangles": sides}
        corner = {
            "vertices": [[5, -9, 2], [6, -9, 2], [5, -8, 2], [5, -9, 3]],
            "triangles": [[0, 1, 2], [0, 2, 3], [0, 3, 1]],
        }
        objects |= self.some(0.3, post=post | {"material": "wood"}, corner=corner | {"material": "metal"})
        if any(item.get("file") == "tent.obj" for item in self.scene["geometry"]):
            objects |= self.some(0.6, tent=self.one_of({"removed": True}, {"offset": [3, 0, 0]}, {"material": "wood"}))
        self.scene |= {"objects": objects} | self.some(0.25, time={"steps": 2, "step": 1.5})
        if self.chance(0.15):
            self.senders[-1]["route"] = {"points": [self.senders[-1].pop("position"), self.position(5, 9)], "speed": 30}
        elif self.chance(0.2):
            self.senders[-1]["velocity"] = [2, 1, 0]

    def solver(self):
        switches = dict.fromkeys(
            ["reflection", "transmission", "scattering", "diffraction", "over_roof", "direct"], False
        )
        options = self.some(
            0.2,
            max_depth=self.one_of(0, 1, 2, 7),
            sampling=self.one_of("aimed", "uniform"),
            seed=self.dice.randrange(99),
            smoothing=0,
            target_error=3,
            shared_trace=self.chance(0.5),
            paths_per_link=4,
            pruning=20,
        )
        self.scene["solver"] = {"rays": 2000, "receiver_rays": 32} | self.some(0.12, **switches) | options
        self.scene |= self.some(0.1, launch={"batch": 512})
