frequency: 3.5 GHz
geometry: [{file: town.glb}]
atmosphere: {temperature: 25}
transmitters:
  file: sites.csv
  defaults: {pattern: sector, downtilt: 8}
map: {center: [0, 0], size: [100, 100], cell: 10}
solver: {rays: 2e4, max_depth: 3}
