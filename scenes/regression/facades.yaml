# The same district with facades: rough walls, the last street, and entry into buildings.
frequency: 3.5 GHz
geometry:
  - city: {blocks: [2, 2], seed: 3}
transmitters:
  - {name: sector, position: [0, 0, 30], antenna: {pattern: tr38901, polarization: cross, azimuth: 40, downtilt: 8}}
map: {center: [0, 0], size: [192, 192], cell: 8}
solver: {rays: 1e6, max_depth: 4}
