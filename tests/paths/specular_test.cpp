#include <gmock/gmock.h>

#include <algorithm>

#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

using testing::ElementsAre;

class Specular : public PathTest {};
RUN_ON_EVERY_BACKEND(Specular);

TEST_P(Specular, GroundGivesTwoPathsThoughTheBounceIsOnASharedSide) {
  const double direct = 100 * std::sqrt(2.0), bounced = std::hypot(direct, 20), cosine = 20 / bounced;
  const std::complex<double> permittivity = relative_permittivity(ground_scene().materials[0], kFrequencyHz);
  const std::complex<double> root = std::sqrt(permittivity - 1.0 + square(cosine));
  const std::complex<double> tm = (permittivity * cosine - root) / (permittivity * cosine + root);
  for (const uint64_t rays : {uint64_t{10'000}, uint64_t{on_gpu() ? 100'000'000U : 1'500'000U}}) {
    const Link link = link_to(quick(ground_scene(), rays), {50, 50, 10});
    ASSERT_THAT(letters_of(link), ElementsAre("LOS", "R"));
    EXPECT_NEAR(to_db(link.paths[0].gain), to_db(free_space_gain(direct)), 1e-4);
    EXPECT_NEAR(to_db(link.paths[1].gain), to_db(free_space_gain(bounced) * std::norm(tm)), 1e-4);
    EXPECT_NEAR(link.paths[0].delay_s * 1e9, 471.73, 0.01);
    EXPECT_NEAR(link.paths[1].delay_s * 1e9, 476.42, 0.01);
    EXPECT_NEAR(coherent_db(link), -83.21, 0.01);
    EXPECT_LT(length(link.points(link.paths[1])[0]), 1e-3);
    EXPECT_NEAR(azimuth_deg(link.paths[1].departure), 45, 1e-3);
    EXPECT_NEAR(azimuth_deg(link.paths[1].arrival), 225, 1e-3);
    EXPECT_NEAR(elevation_deg(link.paths[1].arrival), -std::asin(cosine) / kDegree, 1e-3);

    const LinkStatistics total = link_statistics(link);
    const double ratio = link.paths[0].gain / link.paths[1].gain;
    EXPECT_NEAR(total.k_factor, ratio, 1e-9);
    EXPECT_NEAR(total.delay_spread_s, (bounced - direct) / kSpeedOfLight * std::sqrt(ratio) / (1 + ratio), 1e-14);
    EXPECT_NEAR(total.arrival_elevation_spread_deg, std::asin(cosine) / kDegree * std::sqrt(ratio) / (1 + ratio), 0.01);
    EXPECT_NEAR(total.arrival_azimuth_spread_deg, 0, 1e-3);
  }
}

TEST_P(Specular, RoomHasAllItsImagesAtEveryDepth) {
  Scene scene = quick(room_scene(), 200'000);
  Link shallower;
  for (uint32_t depth = 0; depth <= 5; ++depth) {
    scene.solver.max_depth = depth;
    const Link link = link_to(scene, {7.4, 5.9, 1.7});
    EXPECT_EQ(link.paths.size(), (2 * depth + 1) * (2 * depth * depth + 2 * depth + 3) / 3);
    for (const Path& known : shallower.paths) {
      EXPECT_TRUE(std::ranges::any_of(link.paths, [&](const Path& path) { return path.ports == known.ports; }));
    }
    shallower = link;
  }
}

TEST_P(Specular, PathsThroughCornersCountOnce) {
  Scene scene = quick(room_scene());
  scene.solver.max_depth = 3;
  scene.transmitters[0].position = {2, 4, 1.5};
  EXPECT_EQ(link_to(scene, {8, 4, 1.5}, Polarization::dual).paths.size(), 63);
}

TEST_P(Specular, AReceiverIsTheSameAloneAndAmongAThousand) {
  Scene scene = quick(room_scene());
  scene.solver.max_depth = 3;
  const Link alone = link_to(scene, {7.4, 5.9, 1.7});
  Dice dice(1);
  for (int i = 0; i < 1000; ++i)
    scene.receivers.push_back(receiver_at({dice.between(0.1, 9.9), dice.between(0.1, 7.9), dice.between(0.1, 2.9)}));
  scene.receivers.push_back(receiver_at({7.4, 5.9, 1.7}));
  const std::vector<Link> all = links(scene);
  EXPECT_TRUE(identical(alone, all.back()));
  for (const Link& link : all) ASSERT_EQ(link.paths.size(), 63);
}

TEST_P(Specular, AWallListedTwiceIsCrossedOnce) {
  Scene scene = quick(empty_scene({-10, 0, 5}));
  scene.solver.transmission = true;
  for (const double x : {0.0, 0.0, 0.004}) {
    const uint32_t concrete = add_material(scene, "concrete", 0.2);
    edit_mesh(scene, [&](Mesh& mesh) { mesh.add_quad({x, -5, 0}, {x, 5, 0}, {x, 5, 10}, {x, -5, 10}, concrete); });
  }
  scene.receivers = {receiver_at({10, 0, 5}), receiver_at({-10, 3, 5})};
  const Results results = solve(scene);
  EXPECT_THAT(letters_of(results.paths->links[0]), ElementsAre("T"));
  EXPECT_NEAR(gain_db(results.paths->links[0]), -88.37, 0.01);
  EXPECT_THAT(letters_of(results.paths->links[1]), ElementsAre("LOS", "R"));
  EXPECT_TRUE(warns_of(results, "duplicate"));
}

TEST_P(Specular, ABounceAtAWallsFootDoesNotSlipUnderIt) {
  Scene scene = quick(ground_scene());
  scene.transmitters[0].position = {-10, 0, 5};
  const uint32_t brick = add_material(scene, "brick");
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_quad({0, -5, 0}, {0, 5, 0}, {0, 5, 10}, {0, -5, 10}, brick); });
  EXPECT_TRUE(link_to(scene, {10, 0, 5}).paths.empty());
  scene.solver.transmission = true;
  EXPECT_THAT(letters_of(link_to(scene, {10, 0, 5})), ElementsAre("T", testing::AnyOf("RT", "TR")));
}

TEST_P(Specular, ReceiversInsideBesideAndOnAWall) {
  Scene scene = quick(block_scene());
  for (const Vec3d place : {Vec3d{0, 0, 1.5}, {-10.001, 0, 5}, {-9.999, 0, 5}, {-10, 0, 5}, {-40, 3, 25}})
    scene.receivers.push_back(receiver_at(place));
  const Results results = solve(scene);
  const std::vector<Link>& all = results.paths->links;
  EXPECT_TRUE(all[0].indoor && all[0].paths.empty());
  EXPECT_THAT(letters_of(all[1]), ElementsAre("LOS", "R", "R", "RR"));
  EXPECT_TRUE(!all[1].indoor && all[1].line_of_sight);
  EXPECT_TRUE(all[2].indoor && all[2].paths.empty());
  expect_same_paths(all[3], all[1]);
  EXPECT_TRUE(warns_of(results, "receiver 'rx' lies on a surface"));
  EXPECT_THAT(letters_of(all[4]), testing::AllOf(testing::Contains("R"), testing::Not(testing::Contains("LOS"))));
  EXPECT_TRUE(warns_of(results, "same position as transmitter"));
}

/// Tries every sequence of triangles against every triangle, with no rays, tree or beams. Returns path lengths.
class BruteForce {
 public:
  BruteForce(const Mesh& mesh, Vec3d from, Vec3d to, size_t depth) : mesh_(mesh), to_(to), images_{from} {
    extend(depth);
  }
  std::vector<double> lengths;

 private:
  [[nodiscard]] Vec3d corner(size_t triangle, int which) const {
    return mesh_.vertices[mesh_.triangles[triangle][which]];
  }
  [[nodiscard]] Vec3d normal(size_t t) const {
    return normalized(cross(corner(t, 1) - corner(t, 0), corner(t, 2) - corner(t, 0)));
  }

  [[nodiscard]] std::optional<Vec3d> pierce(size_t t, Vec3d a, Vec3d b) const {
    const double above = dot(a - corner(t, 0), normal(t)), below = dot(b - corner(t, 0), normal(t));
    if (above * below > 0 || std::min(std::abs(above), std::abs(below)) < 1e-9) return std::nullopt;
    const Vec3d point = a + (b - a) * (above / (above - below));
    for (int i = 0; i < 3; ++i) {
      if (dot(cross(corner(t, (i + 1) % 3) - corner(t, i), point - corner(t, i)), normal(t)) < 0) return std::nullopt;
    }
    return point;
  }

  [[nodiscard]] bool exists() const {
    Vec3d point = to_;
    for (size_t i = images_.size(); i-- > 0;) {
      const std::optional<Vec3d> next = i == 0 ? images_[0] : pierce(mirrors_[i - 1], point, images_[i]);
      if (!next) return false;
      for (size_t t = 0; t < mesh_.triangles.size(); ++t) {
        if (pierce(t, point, *next)) return false;
      }
      point = *next;
    }
    return true;
  }

  void extend(size_t depth) {
    if (exists()) lengths.push_back(length(images_.back() - to_));
    for (size_t t = 0; t < mesh_.triangles.size() && depth > 0; ++t) {
      images_.push_back(corner(t, 0) + mirrored(images_.back() - corner(t, 0), normal(t)));
      mirrors_.push_back(t);
      extend(depth - 1);
      images_.pop_back();
      mirrors_.pop_back();
    }
  }

  const Mesh& mesh_;
  Vec3d to_;
  std::vector<Vec3d> images_;
  std::vector<size_t> mirrors_;
};

TEST_P(Specular, RandomTrianglesInARoomMatchAnExhaustiveSearch) {
  Scene scene = quick(room_scene(), 400'000);
  scene.solver.max_depth = 3;
  Dice dice(2);
  const auto somewhere = [&] { return Vec3d{dice.between(0.1, 9.9), dice.between(0.1, 7.9), dice.between(0.1, 2.9)}; };
  edit_mesh(scene, [&](Mesh& mesh) {
    for (uint32_t i = 0; i < 8; ++i) {
      const auto first = static_cast<uint32_t>(mesh.vertices.size());
      mesh.vertices.insert(mesh.vertices.end(), {somewhere(), somewhere(), somewhere()});
      mesh.triangles.push_back({first, first + 1, first + 2});
      mesh.materials.push_back(0);
    }
  });
  for (int i = 0; i < 12; ++i) scene.receivers.push_back(receiver_at(somewhere(), Polarization::dual));
  size_t total = 0;
  for (const Link& link : links(scene)) {
    std::vector<double> expected =
        BruteForce(*scene.mesh, scene.transmitters[0].position, scene.receivers[link.receiver].position, 3).lengths;
    std::ranges::sort(expected);
    ASSERT_EQ(link.paths.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(link.paths[i].delay_s * kSpeedOfLight, expected[i], 1e-5);
    total += expected.size();
  }
  EXPECT_GT(total, 200);
}

}  // namespace
}  // namespace rfsim::test
