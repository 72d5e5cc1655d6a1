#pragma once
// The level that a measurement is likely to read, and its spread. Out of sight, heights that are guessed make the
// traced level too sure of its shadows, so it is pulled a little towards the median of such places.
// docs/validation.md says which of these constants were chosen on measurements.

#include "sim/kernel/antenna.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/kernel/hills.hpp"
#include "sim/kernel/medium.hpp"

namespace rfsim {

/// Grids that the scene lacks have no heights.
struct Surroundings {
  GroundView ground;
  HeightGrid built_share, built_volume;  ///< See TownGrids.
  FacadeView facades;
  bool hills_are_traced = false;
  /// How many hedges and copses the land is taken to have where the data is silent; 1 is the usual.
  float countryside = 0;
  float entry_spread_db = 0;

  /// From 0 in open country to 1 in a town.
  [[nodiscard]] RF_HD float town(Vec3f point) const {
    constexpr float kTownShare = 0.1F;
    return built_share.heights == nullptr ? 0 : min_of(built_share.at(point.x, point.y) / kTownShare, 1.F);
  }

  /// The mean height of the roofs round a point.
  [[nodiscard]] RF_HD float roofs_m(Vec3f point) const {
    constexpr float kLeastShare = 0.05F;  // One tower in a field does not make a town of towers.
    if (built_share.heights == nullptr) return 0;
    return built_volume.at(point.x, point.y) / max_of(built_share.at(point.x, point.y), kLeastShare);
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
  double in_sight = 0;

  template <class Real>
  [[nodiscard]] RF_HD double gain_in_clutter(const AntennaModel& antenna, Vec3<Real> direction) const {
    return max_of<double>(beam_gain(antenna, direction), antenna.peak_gain * least_share);
  }
};

/// What the surroundings of a link say, whatever its antennas and its paths.
struct Expectation {
  float reliance = 0;   ///< How far the median holds for this link, from 0 to 1.
  float median_db = 0;  ///< The path gain of such links between isotropic antennas.
  float unseen_db = 0;  ///< Losses that a sum of the paths' powers lacks.
  float spread_db = 0;
  /// A guess at the path gain of any link, which serves only to plan how far a site is traced. 0 if there is none.
  float guess_db = 0;
  bool is_in_sight = false;

  /// `antennas` is their gain along the straight line; see gain_in_clutter.
  [[nodiscard]] RF_HD ExpectedLevel level(const LevelBlend& blend, double traced, double antennas) const {
    constexpr float kSpreadPerDisagreement = 0.2F, kFarthestDb = 20;
    const auto trust = static_cast<float>(is_in_sight ? reliance * blend.in_sight : reliance);
    const double known = traced * std::exp(-2.0 * kNepersPerDb * unseen_db), weight = blend.median_weight * trust;
    if (trust == 0 || (known == 0 && weight < 1)) return {known, spread_db};
    const double known_db = 10 * std::log10(max_of(known, 1e-300));
    const double above = known_db - median_db - 10 * std::log10(antennas);
    // A shadow that the pull leaves far under the median is a real one, such as a closed courtyard.
    const double pull = weight * max_of(above, -kFarthestDb / max_of(1 - weight, 1e-6));
    const float doubt_db = kSpreadPerDisagreement * min_of(static_cast<float>(std::abs(above)), kFarthestDb) * trust;
    return {std::exp(2.0 * kNepersPerDb * (known_db - pull)), std::sqrt(square(spread_db) + square(doubt_db))};
  }
};

/// A link as 3GPP TR 38.901 Table 7.4.1-1 takes it for RMa, which is ITU-R M.2135's formula for urban, suburban and
/// rural macro cells.
struct MacroCell {
  float run_m, distance_m, ghz, roofs_m, mast_m, terminal_m;

  /// 0 outside the table's ranges, from which it rises to 1, so that a map has no step there.
  [[nodiscard]] RF_HD float validity() const {
    const auto rise = [](float value, float at_0, float at_1) {
      return clamp_to((value - at_0) / (at_1 - at_0), 0.F, 1.F);
    };
    if (ghz < 0.4999F || ghz > 30.001F || terminal_m < 0.99F || roofs_m > 50) return 0;
    return rise(run_m, 10, 20) * rise(run_m, 5000, 4500) * rise(mast_m, 10, 12) * rise(mast_m, 150, 140) *
           rise(terminal_m, 10, 5) * rise(roofs_m, 50, 45);
  }

  /// The median without line of sight. Heights are held to the table's ranges: open country has its lowest roofs.
  [[nodiscard]] RF_HD float loss_db() const {
    constexpr float kStreetM = 20;
    const float h = clamp_to(roofs_m, 5.F, 50.F), mast = clamp_to(mast_m, max_of(h, 10.F), 150.F);
    return 161.04F - 7.1F * std::log10(kStreetM) + 7.5F * std::log10(h) -
           (24.37F - 3.7F * square(h / mast)) * std::log10(mast) +
           (43.42F - 3.1F * std::log10(mast)) * (std::log10(distance_m) - 3) + 20 * std::log10(ghz) -
           (3.2F * square(std::log10(11.75F * max_of(terminal_m, 1.F))) - 4.97F);
  }

  /// The chance that something which no map shows stands in the line: one minus that of Table 7.4.2-1.
  [[nodiscard]] RF_HD float chance_of_obstacle() const { return 1 - std::exp(-max_of(run_m - 10, 0.F) / 1000); }
};

namespace expectation_detail {

/// Of the land that a link crosses near its terminal.
struct LandShares {
  float open = 0;     ///< What the data says is clear.
  float unknown = 0;  ///< What has no clutter, since the data is silent.
};

RF_HD LandShares land_before(const ClutterView& clutter, Vec3f terminal, Vec3f mast) {
  constexpr int kSamples = 32;
  constexpr float kFarthestM = 1000;
  const Ray line = ray_between(terminal, mast);
  LandShares shares;
  for (int i = 0; i < kSamples; ++i) {
    const float distance = min_of(line.reach, kFarthestM) * (static_cast<float>(i) + 0.5F) / kSamples;
    const ClutterCell cell = clutter.cell_at(terminal + line.direction * distance);
    (cell.kind == ClutterKind::open ? shares.open : shares.unknown) += (1 - cell.share()) / kSamples;
  }
  return shares;
}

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

inline RF_HD_OUTLINED GroundLosses ground_losses(const Surroundings& land, Vec3f from, Vec3f to, float wavelength_m) {
  if (square(to.x - from.x) + square(to.y - from.y) < 1) return {};
  const HillLoss bare = hill_loss(land.ground, from, to, wavelength_m);
  // The ground's reflection cancels the direct wave where powers would add. In a town, waves go over the roofs instead.
  const float cancelled_db =
      land.hills_are_traced ? bare.total_db - bare.traced_db() : min_of(bare.smooth_db, bare.total_db);
  return {bare.total_db, (1 - land.town(from.z < to.z ? from : to)) * cancelled_db};
}

/// What hedges and copses cost a terminal in open country, if they stand in its line. That is a share of the
/// height-gain correction of ITU-R P.2108-1 equation (2b), which counts from their height of 10 m.
RF_HD float countryside_loss_db(const MacroCell& link) {
  constexpr float kHeightM = 10, kShare = 0.75F;
  const float per_decade_db = 21.8F + 6.2F * std::log10(clamp_to(link.ghz, 0.03F, 3.F));
  return kShare * per_decade_db * std::log10(kHeightM / clamp_to(link.terminal_m, 1.F, kHeightM));
}

}  // namespace expectation_detail

template <class Tracer>
RF_HD Expectation expectation_of(const Tracer& tracer, const Surroundings& land, const MediumView& medium, Vec3f from,
                                 Vec3f to, float wavelength_m) {
  using expectation_detail::Shelter;
  // The first is that of TR 38.901 Table 7.4.1-1 in sight.
  constexpr float kClearSpreadDb = 4, kClutteredSpreadDb = 7;

  const Ray line = ray_between(from, to);
  const bool clear = !tracer.blocked(line) && !is_below_horizon(land.ground, from, to);
  Expectation result;
  result.spread_db = clear ? kClearSpreadDb : kClutteredSpreadDb;
  const Shelter ends[2] = {expectation_detail::shelter_of(tracer, land.facades, from),
                           expectation_detail::shelter_of(tracer, land.facades, to)};
  const bool any_inside = ends[0].kind == Shelter::building || ends[1].kind == Shelter::building;
  // Rooms with walls of their own are left to the rays.
  if (ends[0].kind == Shelter::shell || ends[1].kind == Shelter::shell || (any_inside && clear)) {
    result.spread_db = kClutteredSpreadDb;
    return result;
  }
  if (land.ground.grid.heights == nullptr || line.reach < wavelength_m) return result;

  // The end that is nearer to the ground is the terminal. A mast on a hill counts by its height over that one's ground.
  const float from_m = from.z - land.ground.grid.at(from.x, from.y), to_m = to.z - land.ground.grid.at(to.x, to.y);
  const Vec3f terminal = from_m < to_m ? from : to, mast = from_m < to_m ? to : from;
  const float terminal_m = min_of(from_m, to_m);
  const MacroCell link{std::sqrt(square(to.x - from.x) + square(to.y - from.y)),
                       line.reach,
                       0.299792458F / wavelength_m,
                       land.roofs_m(terminal),
                       max_of(max_of(from_m, to_m), mast.z - terminal.z + terminal_m),
                       terminal_m};
  const auto ground = expectation_detail::ground_losses(land, from, to, wavelength_m);
  const auto crossed = expectation_detail::land_before(medium.clutter, terminal, mast);
  // The method for hills was fitted to real paths, so it has the countryside in it.
  const float hedges_db =
      land.countryside * crossed.unknown * link.chance_of_obstacle() * expectation_detail::countryside_loss_db(link);
  result.unseen_db = ground.unseen_db + max_of(hedges_db - ground.hills_db, 0.F);

  const MediumLoss air = medium_loss(medium, line);
  const float woods_db = -std::log(MediumLoss{0, air.woodland_db}.amplitude(medium)) / kNepersPerDb;
  result.is_in_sight = clear;
  result.reliance = link.validity() * (1 - crossed.open);
  const float free_space_db = 20 * std::log10(4 * kPi<float> * line.reach / wavelength_m);
  result.median_db =
      -max_of(link.loss_db(), free_space_db + ground.hills_db) - air.steady_db - ends[0].loss_db - ends[1].loss_db;
  const float immersion = any_inside ? 1 : clamp_to(2 - 2 * terminal_m / max_of(link.roofs_m, 10.F), 0.F, 1.F);
  const float in_open = clear ? (crossed.open + crossed.unknown) * (1 - land.town(terminal)) : crossed.open;
  result.guess_db =
      -free_space_db - in_open * result.unseen_db + immersion * (1 - in_open) * (result.median_db + free_space_db);
  if (clear) {
    // Nobody knows what exactly stands in a line through clutter, so its loss is uncertain by about its own size.
    const float clutter_db = -std::log(clutter_amplitude(medium.clutter, line, Wave::coherent)) / kNepersPerDb;
    result.spread_db =
        min_of(std::sqrt(square(kClearSpreadDb) + square(clutter_db + woods_db + hedges_db)), kClutteredSpreadDb);
  }
  if (any_inside) result.spread_db = std::sqrt(square(result.spread_db) + square(land.entry_spread_db));
  return result;
}

}  // namespace rfsim
