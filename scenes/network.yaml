# Three sites of three sectors each, from a table. See best_server.png and sinr_db.png.
frequency: 3.5 GHz
bandwidth: 40 MHz
prediction: expected
geometry:
  - city: {blocks: [8, 6], seed: 1}
transmitters:
  file: network_sites.csv
  defaults: {power: 43 dBm, pattern: sector, gain: 17, h_beamwidth: 65, v_beamwidth: 12, downtilt: 7}
map: {cell: 2, height: 1.5}
solver: {rays: 1e6, max_depth: 5}
