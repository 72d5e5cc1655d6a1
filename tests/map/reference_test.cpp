// Maps against stored results: the project's own in scenes/regression, and Sionna RT's where they are at hand.

#include <cstdio>
#include <fstream>

#include "io/format/npy.hpp"
#include "rfsim/scene_file.hpp"
#include "tests/map/expectations.hpp"
#include "tests/support/files.hpp"

namespace rfsim::test {
namespace {

std::vector<float> read_floats(const std::filesystem::path& npy, size_t count) {
  std::vector<float> values(count);
  std::ifstream file(npy, std::ios::binary);
  const auto bytes = static_cast<std::streamsize>(count * sizeof(float));
  file.seekg(-bytes, std::ios::end).read(reinterpret_cast<char*>(values.data()), bytes);
  if (!file) throw std::runtime_error("cannot read " + npy.string());
  return values;
}

TEST_P(Map, RegressionScenesGiveTheirStoredMaps) {
  for (const std::string name : {"courtyard", "district", "facades", "rough_street"}) {
    const auto folder = source_path("scenes/regression");
    const MapResults map = solve_map(load_scene(folder / (name + ".yaml")));
    MapResults stored = map;
    stored.path_gain = read_floats(folder / (name + ".gain.npy"), map.path_gain.size());
    stored.error_db = read_floats(folder / (name + ".error.npy"), map.path_gain.size());
    EXPECT_GT(compare(map, stored).within_errors, 0.99) << name;
    // One lucky ray in a dark cell would outweigh all the others in a mean.
    const auto is_known = [&](double x, double y) {
      const size_t cell = cell_at(map.grid, x, y);
      return stored.path_gain[cell] > 1e-14 && map.error_db[cell] < 1;
    };
    const Deviation known = compare(map, stored, is_known);
    EXPECT_GT(known.cells, map.grid.cells() / 5) << name;
    // The stored maps have other rays, so the mean has a noise of its own.
    EXPECT_NEAR(known.mean_db, 0, 0.05 + 3 * known.rms_db / std::sqrt(known.cells)) << name;
  }
}

/// Runs the reference's own scoring script, and returns one of its figures.
double score(const std::filesystem::path& out, const std::string& name, const std::string& layer,
             const std::string& figure) {
  const std::string command = "python3 '" + shared_path("reference/compare").string() + "' '" +
                              shared_path("reference/" + name + ".npz").string() + "' '" + out.string() + "' " + layer;
  const std::shared_ptr<FILE> pipe(popen(command.c_str(), "r"), pclose);
  std::string text(512, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), pipe.get()));
  const size_t place = text.find('"' + figure + "\":");
  if (place == std::string::npos) throw std::runtime_error("no " + figure + " from " + command);
  return std::stod(text.substr(place + figure.size() + 3));
}

TEST_P(Map, AgreesWithSionna) {
  SKIP_WITHOUT_SHARED("reference/street_canyon.npz");
  std::vector<std::string> names{"street_canyon"};
  if (on_gpu()) names.insert(names.end(), {"munich_tower", "munich_roof"});
  for (const std::string& name : names) {
    for (const bool transmission : {false, true}) {
      Scene scene = load_scene(shared_path("reference/" + name + ".yaml"));
      scene.solver.transmission = transmission;
      if (!on_gpu()) scene.solver.rays = 10'000'000;
      const MapResults map = solve_map(scene);
      const TemporaryFolder out;
      write_npy(out.path() / "path_gain.npy", {1, map.grid.rows, map.grid.columns}, map.path_gain);
      const std::string layer = transmission ? "transmission" : "reflection";
      EXPECT_LT(score(out.path(), name, layer, "median_abs_db"), 0.1) << name << ' ' << layer;
      EXPECT_GE(score(out.path(), name, layer, "within_1_db"), transmission ? 0.93 : 0.98) << name << ' ' << layer;
    }
  }
}

}  // namespace
}  // namespace rfsim::test
