point_time: 1 ms
sample_warps: 64
depths: [2]
triangles: [100, 1000]
rays: [1e3, 1e4]
map_side: 8
axes: [rays]
