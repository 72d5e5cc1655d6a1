// Solves a scene at three mast heights, preparing its geometry once.

#include <cmath>
#include <iostream>
#include <numeric>
#include <rfsim/rfsim.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) throw rfsim::InputError("usage: mean_gain scene.yaml");
  rfsim::Scene scene = rfsim::load_scene(argv[1]);
  if (!scene.map) throw rfsim::InputError("the scene needs a map");
  rfsim::Simulator simulator(scene, rfsim::open_backend({}));
  for (int step = 0; step < 3; ++step) {
    const std::vector<float> gain = simulator.solve().map.value().path_gain;
    const double mean = std::accumulate(gain.begin(), gain.end(), 0.0) / static_cast<double>(gain.size());
    std::cout << "z = " << scene.transmitters[0].position.z << " m: " << 10 * std::log10(mean) << " dB\n";
    scene.transmitters[0].position.z += 10;
    simulator.set_scene(scene);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
