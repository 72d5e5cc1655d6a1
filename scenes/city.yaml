# A generated town with one mast: a coverage map, and the paths to a walk along one street.
frequency: 3.5 GHz
prediction: expected
geometry:
  - city: {blocks: [8, 6], seed: 1}
transmitters:
  - {name: mast, position: [0, 100, 32], power: 20 W, antenna: {pattern: half_wave_dipole}}
receivers:
  route: {points: [[-200, -200], [-200, 100], [-50, 100]], spacing: 50}
map: {cell: 2, height: 1.5}
