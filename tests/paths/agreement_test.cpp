// The two solvers share the physics of each interaction and nothing else, so each checks the other.

#include <algorithm>
#include <fstream>
#include <sstream>

#include "rfsim/scene_file.hpp"
#include "sim/kernel/crossing.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/files.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

/// Two rows of buildings with side streets, and a transmitter above the street between them.
Scene canyon_scene() {
  Scene scene = ground_scene();
  scene.transmitters[0].position = {-33, 3, 27};
  const uint32_t brick = add_material(scene, "brick"), glass = add_material(scene, "glass", 0.02);
  edit_mesh(scene, [&](Mesh& mesh) {
    for (int i = 0; i < 3; ++i) {
      const double x = -60 + 44 * i;
      mesh.add_box({x, 8, 0}, {x + 32, 36, 18.0 + 7 * i}, brick);
      mesh.add_box({x, -36, 0}, {x + 32, -8, 31.0 - 6 * i}, i == 1 ? glass : brick);
    }
  });
  scene.map = centered_map(160, 104, 4);
  return scene;
}

class Agreement : public PathTest {
 protected:
  /// Compares cells, three in four of them in shadow, with the mean of point receivers over them.
  void expect_agreement(Scene scene, uint64_t map_rays, size_t cells) const {
    constexpr size_t kSets = 4, kPerSet = 5;
    const MapResults map = solve(quick(scene, on_gpu() ? 20 * map_rays : map_rays)).map.value();
    const MapGrid grid = *std::exchange(scene.map, std::nullopt);
    Dice dice(1);
    std::vector<size_t> chosen;
    for (int tries = 0; chosen.size() < cells && tries < 10'000; ++tries) {
      const auto cell = static_cast<uint32_t>(dice.between(0, static_cast<double>(grid.cells())));
      if (map.indoor[cell] != 0 || map.path_gain[cell] == 0 || map.error_db[cell] > 0.5) continue;
      if ((map.line_of_sight[cell] != 0) != (chosen.size() % 4 == 0)) continue;
      chosen.push_back(cell);
      for (size_t set = 0; set < kSets; ++set) {
        const double u = dice.between(0, 1), v = dice.between(0, 1);
        for (size_t i = 0; i < kPerSet; ++i) {
          const Vec3d inside{(i + u) / kPerSet - 0.5, std::fmod(v + 2.0 * i / kPerSet, 1) - 0.5, 0};
          const Vec3d center{grid.center_x(cell % grid.columns), grid.center_y(cell / grid.columns), grid.height_m};
          scene.receivers.push_back(receiver_at(center + inside * grid.cell_m, Polarization::dual));
        }
      }
    }
    ASSERT_EQ(chosen.size(), cells);
    const std::vector<Link> all = links(quick(scene, 300'000));

    std::vector<double> differences_db;
    size_t outliers = 0;
    for (size_t i = 0; i < chosen.size(); ++i) {
      double sum = 0, squares = 0;
      for (size_t set = 0; set < kSets; ++set) {
        double mean = 0;
        for (size_t j = 0; j < kPerSet; ++j)
          mean += link_statistics(all[(i * kSets + set) * kPerSet + j]).gain / kPerSet;
        sum += mean;
        squares += square(mean);
      }
      const double points_error_db = 4.343 * std::sqrt(std::max(0.0, kSets * squares / square(sum) - 1) / (kSets - 1));
      const double difference_db = to_db(sum / kSets / map.path_gain[chosen[i]]);
      outliers += std::abs(difference_db) > 3 * std::hypot(points_error_db, double{map.error_db[chosen[i]]}) ? 1 : 0;
      differences_db.push_back(difference_db);
    }
    // Both errors come from a handful of sets, which puts about 4% of honest differences beyond three of them.
    EXPECT_LE(outliers, cells / 8);
    // The median, since a sliver of light between a cell's points puts that cell decibels out.
    std::ranges::sort(differences_db);
    EXPECT_NEAR(differences_db[cells / 2], 0, 0.1);
  }
};
RUN_ON_EVERY_BACKEND(Agreement);

TEST_P(Agreement, ReflectionAndTransmissionWithASteeredArray) {
  Scene scene = canyon_scene();
  scene.solver.transmission = true;
  scene.solver.max_depth = 3;
  Antenna& antenna = scene.transmitters[0].antenna;
  antenna = {.pattern = Pattern::tr38901,
             .sector = {},
             .pattern_file = {},
             .grid = {},
             .polarization = Polarization::cross,
             .azimuth_deg = 100,
             .downtilt_deg = 10,
             .array = {1, 2, 0.5},
             .steering = Steering{20, 0},
             .weights = {}};
  expect_agreement(scene, 2'000'000, 40);
}

TEST_P(Agreement, DiffractionInTheShadows) {
  Scene scene = canyon_scene();
  scene.solver.diffraction = true;
  scene.solver.max_depth = 3;
  expect_agreement(scene, 2'000'000, 32);
}

TEST_P(Agreement, EverythingAtOnce) {
  Scene scene = canyon_scene();
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = scene.solver.scattering = true;
  scene.solver.max_depth = 3;
  scene.materials[0].scattering = 0.3;
  scene.materials[1].scattering = 0.6;
  scene.materials[1].lobe = ScatteringLobe::directive;
  scene.atmosphere.clutter_db_per_m = 0.02;
  expect_agreement(scene, 1'000'000, 24);
}

/// Whether a path's points are mirror points on triangles and its legs are clear, tested against every triangle.
bool survives_brute_force(const Scene& scene, const Link& link, const Path& path) {
  std::vector<Vec3d> points = link.points(path);
  points.insert(points.begin(), scene.transmitters[0].position);
  points.push_back(scene.receivers[link.receiver].position);
  for (size_t i = 1; i < points.size(); ++i) {
    const Vec3d direction = normalized(points[i] - points[i - 1]);
    const double reach = length(points[i] - points[i - 1]);
    bool mirrors = i + 1 == points.size();
    for (const auto& triangle : scene.mesh->triangles) {
      const Vec3d a = scene.mesh->vertices[triangle[0]], b = scene.mesh->vertices[triangle[1]],
                  c = scene.mesh->vertices[triangle[2]];
      const Crossing crossing = line_crossing(points[i - 1], direction, a, b, c, 0);
      if (!crossing.found || crossing.distance < 0.01 || crossing.distance > reach + 0.01) continue;
      if (crossing.distance < reach - 0.01) return false;
      mirrors = mirrors || length(mirrored(direction, normalized(cross(b - a, c - a))) -
                                  normalized(points[i + 1] - points[i])) < 1e-3;
    }
    if (!mirrors) return false;
  }
  return true;
}

TEST_P(Agreement, MunichHasTheReferencePathsAndNoFalseOnes) {
  SKIP_WITHOUT_SHARED("reference/munich_tower_paths.csv");
  const Scene scene = quick(load_scene(shared_path("reference/munich_tower_paths.yaml")), 20'000'000);
  const std::vector<Link> all = links(scene);
  std::ifstream reference(shared_path("reference/munich_tower_paths.csv"));
  std::string row, name, letters;
  std::getline(reference, row);
  size_t known = 0, found = 0;
  double known_db = 0, known_ns = 0;
  while (std::getline(reference, row)) {
    std::ranges::replace(row, ',', ' ');
    std::istringstream(row) >> name >> letters >> known_db >> known_ns;
    const Link& link = all.at(std::ranges::find(scene.receivers, name, &Device::name) - scene.receivers.begin());
    ++known;
    found += std::ranges::any_of(link.paths,
                                 [&](const Path& path) {
                                   return link.letters(path) == letters &&
                                          std::abs(path.delay_s * 1e9 - known_ns) < 0.05 &&
                                          std::abs(to_db(path.gain) - known_db) < 0.1;
                                 })
                 ? 1
                 : 0;
  }
  EXPECT_EQ(known, 143);
  EXPECT_EQ(found, known);
  EXPECT_EQ(std::transform_reduce(all.begin(), all.end(), size_t{0}, std::plus(),
                                  [](const Link& link) { return link.paths.size(); }),
            known);
  for (const Link& link : all) {
    for (const Path& path : link.paths) EXPECT_TRUE(survives_brute_force(scene, link, path)) << link.receiver;
  }
}

}  // namespace
}  // namespace rfsim::test
