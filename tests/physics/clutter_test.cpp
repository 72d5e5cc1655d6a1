#include <gtest/gtest.h>

#include <random>

#include "sim/kernel/medium.hpp"
#include "sim/kernel/scatterers.hpp"
#include "sim/physics/plan_raster.hpp"

namespace rfsim::test {
namespace {

/// Patches of dense clutter on uneven ground, with empty blocks between them.
struct PatchyClutter {
  static constexpr uint32_t kSide = 70;
  std::vector<ClutterCell> cells = std::vector<ClutterCell>(size_t{kSide} * kSide);
  std::vector<float> block_tops;
  ClutterView view{.x0 = -170, .y0 = -180, .cells_per_m = 0.2F, .columns = kSide, .rows = kSide, .db_per_m = 1};

  explicit PatchyClutter(std::mt19937& random) {
    block_tops.assign(square(view.block_columns()), -kFar);
    for (uint32_t i = 0; i < cells.size(); ++i) {
      const uint32_t block = (i / kSide >> 4) * view.block_columns() + (i % kSide >> 4);
      if (block % 3 == 0 || random() % 4 == 0) continue;
      const auto steps = static_cast<uint8_t>(random() % 60);
      cells[i] = {static_cast<float>(block), steps, steps, static_cast<uint8_t>(random()), ClutterKind::town};
      block_tops[block] = std::max(block_tops[block], cells[i].top_z());
      view.top_z = std::max(view.top_z, cells[i].top_z());
    }
    view.cells = cells.data();
    view.block_tops = block_tops.data();
  }
};

TEST(ClutterDepth, IsTheIntegralAlongAnyRayInEitherDirection) {
  std::mt19937 random(1);
  const PatchyClutter clutter(random);
  std::uniform_real_distribution<float> across(-250, 250), up(0, 45);
  int crossing = 0;
  for (int i = 0; i < 200; ++i) {
    const Vec3f from{across(random), across(random), up(random)};
    Vec3f to{across(random), across(random), up(random)};
    // Along the axes too.
    if (i % 4 == 1) to = {from.x, to.y, from.z};
    if (i % 8 == 2) to = {from.x, from.y, to.z};
    const Ray ray = ray_between(from, to);
    constexpr int kSteps = 40'000;
    double metres = 0;
    for (int step = 0; step < kSteps; ++step) {
      const Vec3f point = from + (to - from) * ((static_cast<float>(step) + 0.5F) / kSteps);
      const ClutterCell cell = clutter.view.cell_at(point);
      if (point.z < cell.top_z()) metres += cell.share() * ray.reach / kSteps;
    }
    crossing += metres > 5 ? 1 : 0;
    EXPECT_NEAR(clutter_depth(clutter.view, ray).other_db, metres, 0.15) << i;
    EXPECT_NEAR(clutter_depth(clutter.view, ray_between(to, from)).other_db, metres, 0.15) << i;
  }
  EXPECT_GT(crossing, 50);
}

template <class Kernel>
void expect_weights_add_up_to_one(Kernel kernel) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> anywhere(-500, 500), unit(0, 1);
  constexpr int kPlaces = 100, kDraws = 100'000;
  double on_lattice = 0, drawn = 0;
  for (int i = 0; i < kPlaces; ++i) {
    const Vec3f centre{anywhere(random), anywhere(random), anywhere(random)};
    for (uint32_t slot = 0; slot < Kernel::kSlots; ++slot)
      on_lattice += kernel.on_lattice(centre, slot).weight / kPlaces;
  }
  for (int i = 0; i < kDraws; ++i) drawn += kernel.drawn({}, unit(random), 0, 0, 1.F / kDraws).weight;
  EXPECT_NEAR(on_lattice, 1, 0.02);
  EXPECT_NEAR(drawn, 1, 0.01);
}

TEST(Scatterers, CountAsOneOnTheLatticeAndWhenDrawn) {
  expect_weights_add_up_to_one(CanopyScatterers::Kernel{CanopyScatterers::kRadiusM});
  expect_weights_add_up_to_one(GroundScatterers::Kernel{GroundScatterers::kRadiusM});
  expect_weights_add_up_to_one(RoomScatterers::Kernel{RoomScatterers::kRadiusM});
}

TEST(Scatterers, KeepThePowerOfAnyField) {
  const Vec3d incoming = normalized(Vec3d{1, 2, -0.5}), outgoing = normalized(Vec3d{-1, 0.3, -2});
  const Field<double> field{perpendicular(incoming) * 0.6, cross(incoming, perpendicular(incoming)) * 0.8};
  const Field<double> scattered = scattered_by_clutter(field, incoming, outgoing);
  EXPECT_NEAR(scattered.power(), 1, 1e-3);
  EXPECT_NEAR(norm(scattered.along(outgoing)), 0, 1e-12);
}

TEST(PlanRaster, DrawsEachCellOfAQuadOnceAndMeasuresDistances) {
  const PlanRaster raster({{0, 0, 0}, {99, 99, 0}}, 1, 1e6);
  PlanRaster::Mask times(raster.size());
  const auto count = [&](size_t cell) { ++times[cell]; };
  raster.draw({-20, 10, 0}, {40, 10, 0}, {40, 70, 0}, count);
  raster.draw({-20, 10, 0}, {40, 70, 0}, {-20, 70, 0}, count);
  EXPECT_EQ(std::ranges::count(times, 1), 40 * 60);
  EXPECT_EQ(std::ranges::max(times), 1);
  const std::vector<float> distances = raster.distances_to(times);
  for (size_t cell = 0; cell < raster.size(); ++cell) {
    const Vec3d at = raster.center(cell);
    const double exact = std::hypot(std::max(at.x - 39.5, 0.0), std::max({at.y - 69.5, 10.5 - at.y, 0.0}));
    ASSERT_NEAR(distances[cell], exact, 0.045 * exact) << cell;
  }
}

}  // namespace
}  // namespace rfsim::test
