# A bus passes between a mast and a pedestrian, and a car turns off behind them.
frequency: 3.5 GHz
geometry:
  - city: {blocks: [2, 2], block_size: 50}
objects:
  bus:
    box: {min: [0, 0, 0], max: [12, 2.5, 3.2]}
    material: metal
    route: {points: [[-45, -2], [50, -2]], speed: 36 km/h, height: 0.3}
  car:
    box: {min: [0, 0, 0], max: [4.5, 1.8, 1.3]}
    material: metal
    route: {points: [[30, 3], [3, 3], [3, 50]], speed: 8, height: 0.2}
transmitters:
  - {name: mast, position: [-3, 8, 4], antenna: {pattern: tr38901, look_at: walker}}
receivers:
  - {name: walker, route: {points: [[-14, -8], [20, -8]], speed: 1.4}}
channel: {subcarriers: 64, num_time_steps: 14, sampling_frequency: 28 kHz}
time: {steps: 12, step: 0.5 s}
solver: {rays: 2e5}
