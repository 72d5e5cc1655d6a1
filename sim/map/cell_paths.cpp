#include "sim/map/cell_paths.hpp"

#include <algorithm>
#include <bit>

#include "sim/map/kernel/passes.hpp"
#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

struct FanArrays {
  Buffer<uint64_t> crossings;
  Buffer<uint32_t> starts;
  Buffer<RoofProfile<float>> profiles;
};

class CellPaths {
 public:
  CellPaths(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor, uint64_t rays,
            SourceGroup& group)
      : scene_(scene),
        world_(world),
        backend_(world.backend()),
        launcher_(launcher),
        surface_(launcher.batch().surface),
        indoor_(indoor),
        rays_(rays),
        points_(rays, surface_.cells()),
        group_(group) {}

  void evaluate() {
    evaluate_direct();
    if (world_.geometry().triangles.empty()) return;
    for (size_t source = 0; source < group_.sources.size(); ++source) {
      if (group_.sources[source].site.over_roof) evaluate_roofs(source);
    }
    StreetMechanisms mechanisms = street_mechanisms(scene_);
    if (group_.sources.front().site.medium.clutter.cells == nullptr) mechanisms.drop_scatterers();
    if (mechanisms.over_roofs() || mechanisms.furniture_scatters) evaluate_streets(mechanisms);
  }

 private:
  [[nodiscard]] RoundShadows round_shadows() const {
    const Walls& walls = launcher_.batch().walls;
    return {walls.bodies, walls.faces, walls.transmission};
  }

  void evaluate_direct() {
    const Phase phase(backend_, "direct paths");
    const Buffer<uint8_t> in_sight(backend_, group_.direct.size());
    world_.run(MapPass{SightPass{surface_, group_.on_device.data(), in_sight.data()}}, {in_sight.size()});
    const DirectPass pass{.surface = surface_,
                          .sources = group_.on_device.data(),
                          .sampling = points_.direct,
                          .in_shadow = points_.direct_in_shadow,
                          .in_sight = in_sight.data(),
                          .gains = group_.direct.data(),
                          .departures = group_.direct_departures.data(),
                          .rounds = round_shadows()};
    launcher_.run_interruptibly(MapPass{pass}, in_sight.size());
  }

  /// Has no radials where it would cost more than the points' own profiles.
  RoofFan spread_fan(const SiteView& site, const RidgeView& ridges, uint64_t points, FanArrays& arrays) {
    // Enough radials that a cell's few do not show beside its points, and few enough crossings for 400 MB.
    constexpr float kRadialsPerCell = 2;
    constexpr uint64_t kMostCrossings = 1 << 23, kPointsPerRadial = 4;
    if (world_.ridge_count() == 0) return {};
    const Vec3f from = site.position;
    const auto farthest = [&](float corner, uint32_t cells, float own) {
      return std::max(own - corner, corner + static_cast<float>(cells) * surface_.cell_m - own);
    };
    const Box<double>& bounds = world_.geometry().bounds;
    RoofFan fan{.origin = from, .wavenumber = site.wavenumber(), .phase = unit_float(scramble(~site.key))};
    fan.reach_m = 1 + std::hypot(farthest(surface_.corner_x, surface_.columns, from.x),
                                 farthest(surface_.corner_y, surface_.rows, from.y));
    fan.height_m = 1 + static_cast<float>(std::max(bounds.max.z - from.z, from.z - bounds.min.z));
    const float wanted = 2 * kPi<float> * fan.reach_m * surface_.cells_per_m * kRadialsPerCell;
    fan.radials =
        std::bit_ceil(static_cast<uint32_t>(std::clamp<float>(wanted, RoofFan::kFewestRadials, RoofFan::kMostRadials)));

    const Buffer<uint64_t> counts(backend_, world_.ridge_count());
    FanCrossingPass pass{fan, ridges.bvh.triangles, static_cast<uint32_t>(counts.size()), counts.data()};
    uint64_t count = 0;
    for (;; fan.radials /= 2) {
      if (fan.radials < RoofFan::kFewestRadials || points < kPointsPerRadial * fan.radials) return {};
      pass.fan = fan;
      world_.run(MapPass{pass}, {counts.size()});
      backend_.accumulate(counts.data(), counts.size());
      count = counts.at(counts.size() - 1);
      if (count <= kMostCrossings) break;
    }
    arrays = {
        {backend_, count + 1}, {backend_, fan.radials + 1}, {backend_, count / RoofFan::kCrossingsPerProfile + 1}};
    fan.crossings = pass.crossings = arrays.crossings.data();
    fan.starts = arrays.starts.data();
    fan.profiles = arrays.profiles.data();
    world_.run(MapPass{pass}, {count});
    backend_.sort(pass.crossings, count);
    const FanProfilePass walk{fan, static_cast<uint32_t>(count), arrays.starts.data(), arrays.profiles.data()};
    launcher_.run_interruptibly(MapPass{walk}, fan.radials);
    return fan;
  }

  void evaluate_roofs(size_t source) {
    const Phase phase(backend_, "over roofs");
    const SiteView& site = group_.sources[source].site;
    DirectGain* gains = group_.direct.data() + source * surface_.cells();
    const Buffer<uint32_t> lists(backend_, surface_.cells());
    Buffer<uint64_t> on_device(backend_, 2);
    on_device.fill_bytes(0);
    world_.run(MapPass{RoofListPass{surface_, site.position, indoor_, gains, lists.data(), on_device.data()}},
               {lists.size()});
    const std::vector<uint64_t> sizes = on_device.to_vector(2);

    FanArrays arrays;
    const RidgeView ridges = world_.ridges(scene_);
    const RoofFan fan = spread_fan(
        site, ridges, sizes[0] * points_.smooth_roof.points() + sizes[1] * points_.rough_roof.points(), arrays);
    const auto evaluate_list = [&](const uint32_t* cells, uint64_t size, CellSampling sampling) {
      const Buffer<RoofSet> sets(backend_, size * sampling.sets);
      const RoofPass pass{.surface = surface_,
                          .source = group_.on_device.data() + source,
                          .ridges = ridges,
                          .fan = fan,
                          .tolerance = world_.geometry().tolerance(),
                          .sampling = sampling,
                          .cells = cells,
                          .sets = sets.data(),
                          .wedges = world_.wedges(scene_),
                          .rounds = round_shadows()};
      launcher_.run_interruptibly(MapPass{pass}, sets.size(), 8 * sampling.points_per_set);
      world_.run(MapPass{RoofTallyPass{sampling.sets, cells, sets.data(), gains, group_.direct_departures.data()}},
                 {size});
    };
    evaluate_list(lists.data(), sizes[0], points_.smooth_roof);
    evaluate_list(lists.data() + lists.size() - sizes[1], sizes[1], points_.rough_roof);
  }

  [[nodiscard]] uint32_t focus_street_points() const {
    const double cells = kPi<double> * square(group_.sources.front().site.focus_m * surface_.cells_per_m);
    return cells >= 1 && cells < surface_.cells() ? PointPlan(rays_, static_cast<uint64_t>(cells)).street_points
                                                  : points_.street_points;
  }

  void evaluate_streets(const StreetMechanisms& mechanisms) {
    const Phase phase(backend_, "last streets");
    group_.streets = {backend_, group_.direct.size()};
    group_.streets.fill_bytes(0);
    if (group_.is_shared) group_.street_departures = {backend_, group_.direct.size()};
    const StreetPass pass{.surface = surface_,
                          .sources = group_.on_device.data(),
                          .facades = world_.facades(nullptr),
                          .ridges = mechanisms.over_roofs() ? world_.ridges(scene_) : RidgeView{},
                          .lobes = launcher_.batch().walls.lobes,
                          .mechanisms = mechanisms,
                          .has_facades = has_facades(scene_),
                          .points_in_focus = focus_street_points(),
                          .points_beyond = points_.street_points,
                          .indoor = indoor_,
                          .direct = group_.direct.data(),
                          .gains = group_.streets.data(),
                          .departures = group_.street_departures.data()};
    launcher_.run_interruptibly(MapPass{pass}, group_.direct.size(), 16 * pass.points_in_focus);
  }

  const Scene& scene_;
  World& world_;
  Processor& backend_;
  Launcher& launcher_;
  MapSurface surface_;
  const uint8_t* indoor_;
  uint64_t rays_;
  PointPlan points_;
  SourceGroup& group_;
};

}  // namespace

void evaluate_cell_paths(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor, uint64_t rays,
                         SourceGroup& group) {
  CellPaths(scene, world, launcher, indoor, rays, group).evaluate();
}

}  // namespace rfsim
