#pragma once
// The level that a measurement is likely to read. Geometry lacks cars, hedges and true heights, so near the ground the
// traced level is too sure of its shadows and of its lines of sight. It is weighed against the median of such places.
// docs/validation.md says which of these constants were chosen on measurements.

#include "sim/kernel/antenna.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/kernel/hills.hpp"
#include "sim/kernel/medium.hpp"

namespace rfsim {

/// Grids that the scene lacks have no heights.
struct Surroundings {
  GroundView ground;
  HeightGrid cover;                      ///< See Scene::land_cover.
  HeightGrid built_share, built_volume;  ///< See TownGrids.
  FacadeView facades;
  bool hills_are_traced = false;
  float entry_spread_db = 0;

  /// From 0 in open country to 1 in a town.
  [[nodiscard]] RF_HD float town(Vec3f point) const {
    constexpr float kTownShare = 0.1F;
    return built_share.heights == nullptr ? 0 : min_of(built_share.at(point.x, point.y) / kTownShare, 1.F);
  }

  /// Where the geometry has buildings, they stand for the cover.
  [[nodiscard]] RF_HD float cover_m(Vec3f point) const {
    if (cover.heights == nullptr) return 0;
    const float column = (point.x - cover.x0) / cover.dx + 0.5F, row = (point.y - cover.y0) / cover.dy + 0.5F;
    if (column < 0 || row < 0 || column >= static_cast<float>(cover.columns) || row >= static_cast<float>(cover.rows))
      return 0;
    return cover.heights[static_cast<size_t>(row) * cover.columns + static_cast<size_t>(column)] * (1 - town(point));
  }

  /// The mean height of the roofs round a point, or of its cover.
  [[nodiscard]] RF_HD float clutter_m(Vec3f point) const {
    constexpr float kLeastShare = 0.05F;  // One tower in a field does not make a town of towers.
    if (built_share.heights == nullptr) return cover_m(point);
    const float roofs_m = built_volume.at(point.x, point.y) / max_of(built_share.at(point.x, point.y), kLeastShare);
    return max_of(roofs_m, cover_m(point));
  }
};

struct ExpectedLevel {
  double gain;
  float error_db;  ///< One standard deviation of measurements about it.
};

/// The scene's Blend.
struct LevelBlend {
  double median_weight = 0;
  double least_share = 0;  ///< Of an antenna's peak gain.

  template <class Real>
  [[nodiscard]] RF_HD double gain_in_clutter(const AntennaModel& antenna, Vec3<Real> direction) const {
    return max_of<double>(beam_gain(antenna, direction), antenna.peak_gain * least_share);
  }
};

/// What the surroundings of a link say, whatever its antennas and its paths.
struct Expectation {
  float immersion = 0;  ///< Of the lower end in the clutter, from 0 to 1.
  float median_db = 0;  ///< The path gain of such links between isotropic antennas.
  float lowest_db = 0;  ///< The traced gain counts as no further below the median than this.
  float unseen_db = 0;  ///< Known losses that a sum of the paths' powers lacks.
  float spread_db = 0;

  /// `antennas` is their gain along the straight line; see gain_in_clutter.
  [[nodiscard]] RF_HD ExpectedLevel level(const LevelBlend& blend, double traced, double antennas) const {
    constexpr float kSpreadPerDisagreement = 0.2F;
    const double known = traced * std::exp(-2.0 * kNepersPerDb * unseen_db);
    if (immersion == 0) return {known, spread_db};
    const double median = median_db + 10 * std::log10(antennas);
    const double above = max_of<double>(10 * std::log10(max_of(known, 1e-300)) - median, lowest_db);
    const float doubt_db = kSpreadPerDisagreement * static_cast<float>(above) * immersion;
    return {std::exp(2.0 * kNepersPerDb * (median + (1 - blend.median_weight * immersion) * above)),
            std::sqrt(square(spread_db) + square(doubt_db))};
  }
};

/// The median loss without line of sight, for any height of roofs: 3GPP TR 38.901 Table 7.4.1-1, RMa NLOS, which is
/// ITU-R M.2135's formula for urban, suburban and rural macro cells. Heights are held to the ranges given there.
RF_HD float macro_cell_loss_db(float distance_m, float ghz, float roofs_m, float mast_m, float terminal_m) {
  constexpr float kStreetM = 20;
  const float h = clamp_to(roofs_m, 5.F, 50.F), mast = clamp_to(mast_m, max_of(h, 10.F), 150.F);
  return 161.04F - 7.1F * std::log10(kStreetM) + 7.5F * std::log10(h) -
         (24.37F - 3.7F * square(h / mast)) * std::log10(mast) +
         (43.42F - 3.1F * std::log10(mast)) * (std::log10(distance_m) - 3) + 20 * std::log10(ghz) -
         (3.2F * square(std::log10(11.75F * max_of(terminal_m, 1.F))) - 4.97F);
}

namespace expectation_detail {

/// A GroundProfile with the land cover on it, as in ITU-R P.1812 section 3.2.
class CoveredProfile : public GroundProfile {
 public:
  RF_HD CoveredProfile(const Surroundings& land, Vec3f from, Vec3f to)
      : GroundProfile(land.ground.grid, from, to), land_(land) {}

  [[nodiscard]] RF_HD float top(uint32_t i) const {
    constexpr float kClearingM = 27;  // ITU-R P.2108 section 3.1: a terminal stands in a street this wide.
    const bool in_clearing = distance(i) < kClearingM || distance(last() - i) < kClearingM;
    return height(i) + (in_clearing ? 0 : land_.cover_m(point(i)));
  }

 private:
  const Surroundings& land_;
};

/// What lies between one end of a link and the open air.
struct Shelter {
  enum Kind { none, building, shell } kind = none;
  float loss_db = 0;
};

/// The loss is that of TR 38.901 section 7.4.3.1, with the distance to the nearest outer wall.
template <class Tracer>
RF_HD Shelter shelter_of(const Tracer& tracer, const FacadeView& facades, Vec3f point) {
  constexpr int kDirections = 8;
  constexpr float kObliqueDb = 5, kDeepestM = 100;
  const Hit roof = tracer.closest(ray_to_sky(point, facades.tolerance));
  if (!roof.found()) return {};
  if (!facades.wall(roof.triangle).slab.is_facade()) return {Shelter::shell};
  if (!facades.encloses(tracer, point)) return {};
  float depth_m = kDeepestM;
  for (int i = 0; i < kDirections; ++i) {
    const Complex<float> level = phasor(2 * kPi<float> * (static_cast<float>(i) + 0.01F) / kDirections);
    depth_m = min_of(depth_m, facades.way_out(tracer, point, {level.re, level.im, 0}, depth_m).distance);
  }
  return {Shelter::building, facades.wall(roof.triangle).slab.entry_loss_db + kObliqueDb + kIndoorDbPerM * depth_m};
}

struct GroundLosses {
  float hills_db = 0, unseen_db = 0;
};

/// `woods_db` is traced already, and stands for that much of the cover's loss.
inline RF_HD_OUTLINED GroundLosses ground_losses(const Surroundings& land, Vec3f from, Vec3f to, float wavelength_m,
                                                 float woods_db) {
  const CoveredProfile profile(land, from, to);
  const HillPath path{profile.distance(profile.last()), 0, to.z - from.z, wavelength_m, land.ground.curvature};
  if (path.run_m < 1) return {};
  const HillLoss bare = hill_loss<GroundProfile>(profile, path);
  // The ground's reflection cancels the direct wave where powers would add. In a town, waves go over the roofs instead.
  const float cancelled_db =
      land.hills_are_traced ? bare.total_db - bare.traced_db() : min_of(bare.smooth_db, bare.total_db);
  const float town = land.town(from.z < to.z ? from : to);
  const float cover_db =
      land.cover.heights == nullptr ? 0 : max_of(hill_loss(profile, path).total_db - bare.total_db - woods_db, 0.F);
  return {bare.total_db + cover_db, (1 - town) * cancelled_db + cover_db};
}

}  // namespace expectation_detail

template <class Tracer>
RF_HD Expectation expectation_of(const Tracer& tracer, const Surroundings& land, const MediumView& medium, Vec3f from,
                                 Vec3f to, float wavelength_m) {
  using expectation_detail::Shelter;
  // The first is that of TR 38.901 Table 7.4.1-1 in sight.
  constexpr float kClearSpreadDb = 4, kClutteredSpreadDb = 7;
  constexpr float kDeepestShadowDb = 20, kFurnitureDbPerM = 0.2F, kMostFurnitureDb = 10;
  constexpr float kLowestClutterM = 10;  // ITU-R P.2108 Table 3, open country.

  const Ray line = ray_between(from, to);
  const bool clear = !tracer.blocked(line) && !is_below_horizon(land.ground, from, to);
  Expectation result;
  result.spread_db = clear ? kClearSpreadDb : kClutteredSpreadDb;
  const Shelter ends[2] = {expectation_detail::shelter_of(tracer, land.facades, from),
                           expectation_detail::shelter_of(tracer, land.facades, to)};
  const bool any_inside = ends[0].kind == Shelter::building || ends[1].kind == Shelter::building;
  // Rooms with walls of their own are left to the rays, but for their furniture and people.
  if (ends[0].kind == Shelter::shell || ends[1].kind == Shelter::shell || (any_inside && clear)) {
    const bool both = ends[0].kind == Shelter::shell && ends[1].kind == Shelter::shell;
    Expectation indoors;
    indoors.unseen_db = both ? min_of(kFurnitureDbPerM * line.reach, kMostFurnitureDb) : 0;
    indoors.spread_db = kClutteredSpreadDb;
    return indoors;
  }
  if (land.ground.grid.heights == nullptr || line.reach < wavelength_m) return result;

  const MediumLoss air = medium_loss(medium, line);
  const float woods_db = -std::log(MediumLoss{0, air.woodland_db}.amplitude(medium)) / kNepersPerDb;
  const auto ground = expectation_detail::ground_losses(land, from, to, wavelength_m, woods_db);
  result.unseen_db = ground.unseen_db;

  // The end that is nearer to the ground is the terminal.
  const float from_m = from.z - land.ground.grid.at(from.x, from.y), to_m = to.z - land.ground.grid.at(to.x, to.y);
  const Vec3f terminal = from_m < to_m ? from : to, mast = from_m < to_m ? to : from;
  const float terminal_m = min_of(from_m, to_m), clutter_m = land.clutter_m(terminal);
  const float immersion = any_inside ? 1 : clamp_to(2 - 2 * terminal_m / max_of(clutter_m, kLowestClutterM), 0.F, 1.F);
  // A mast on a hill counts by its height over the terminal's ground.
  const float mast_m = max_of(max_of(from_m, to_m), mast.z - terminal.z + terminal_m);
  const float free_space_db = 20 * std::log10(4 * kPi<float> * line.reach / wavelength_m);
  const float loss_db =
      max_of(macro_cell_loss_db(line.reach, 0.299792458F / wavelength_m, clutter_m, mast_m, terminal_m),
             free_space_db + ground.hills_db);
  result.immersion = immersion;
  result.median_db = -loss_db - air.steady_db - ends[0].loss_db - ends[1].loss_db;
  result.lowest_db = -kDeepestShadowDb - woods_db;
  result.spread_db += immersion * (kClutteredSpreadDb - result.spread_db);
  if (any_inside) result.spread_db = std::sqrt(square(result.spread_db) + square(land.entry_spread_db));
  return result;
}

}  // namespace rfsim
