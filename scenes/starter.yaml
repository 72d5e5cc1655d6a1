# An rfsim scene. Run it with `rfsim <this file>`, then open out/report.html.
# Metres, X east, Y north, Z up. Azimuth is clockwise from north; downtilt is positive downwards.
# A quantity may carry a unit (3.5 GHz, 20 W, 15 cm). File names are relative to this file.

frequency: 3.5 GHz
bandwidth: 20 MHz

geometry:
  - city: {blocks: [4, 4], seed: 1}     # generated; put your own in its place:
  # - file: district.obj                # or PLY, glTF, DAE, STL, FBX, Mitsuba XML, OSM, GeoJSON, CityGML, DXF
  #   material: concrete                # for parts whose own material name means nothing to rfsim
  # - box: {min: [-10, -10, 0], max: [10, 10, 15]}
  #   material: brick
  # - ground: {size: [2000, 2000]}
  #   material: medium_dry_ground

materials:                              # the names of ITU-R P.2040 are built in, and can be adjusted
  concrete: {thickness: 20 cm}          # of hollow walls; towns and map data have facades instead

prediction: expected                    # what a measurement is likely to read; `traced` is the paths' sum

transmitters:
  - name: mast
    position: [0, 0, 35]                # with geodata also {lat: 48.137, lon: 11.575, height: 35}
    power: 44 dBm
    antenna: {pattern: tr38901, polarization: V, azimuth: 30, downtilt: 6}

# Receivers get their exact paths, in paths.csv and in the report.
# receivers:
#   - {name: corner, position: [0, 80, 1.5]}

map: {cell: 2, height: 1.5}             # centre and size default to the geometry's

solver:
  seed: 0
  # target_error: 1 dB                  # the map is traced until 95% of its pixels have this error, under a cap
  # rays: 1e8                           # per transmitter: that cap, or without `target_error` the number itself
  # max_depth: 5                        # interactions per path; if left out, rays indoors go on through walls
  # diffraction: false                  # also reflection, transmission, scattering, over_roof: all on by default
