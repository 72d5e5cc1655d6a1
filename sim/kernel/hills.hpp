#pragma once
// The loss over irregular terrain on a round Earth: the "delta-Bullington" method of ITU-R P.526 section 4.5, as
// ITU-R P.1812 section 4.3 has it. Lengths are in metres.

#include "sim/kernel/ground.hpp"

namespace rfsim {

/// The two ends of a profile.
struct HillPath {
  float run_m;
  float from_z, to_z;
  float wavelength_m;
  float curvature;  ///< Of the Earth, 1/m.
};

/// J(nu), P.526 equation (31).
RF_HD float knife_edge_db(float nu) {
  return nu <= -0.78F ? 0 : 6.9F + 20 * std::log10(std::sqrt(square(nu - 0.1F) + 1) + nu - 0.1F);
}

/// Takes the points between the ends, and finds the one edge that stands for them all: P.1812 section 4.3.1.
class BullingtonEdge {
 public:
  RF_HD explicit BullingtonEdge(const HillPath& path) : path_(path) {}

  RF_HD void add(float distance, float z) {
    const float rest = path_.run_m - distance;
    const float above_line = z + path_.curvature * distance * rest / 2 - line_at(distance);
    from_slope_ = max_of(from_slope_, above_line / distance);
    to_slope_ = max_of(to_slope_, above_line / rest);
    nearest_ = max_of(nearest_, above_line * inverse_sqrt(distance * rest));
  }

  [[nodiscard]] RF_HD bool blocks() const { return from_slope_ > 0; }
  /// Where the two ends' horizon rays meet, if it blocks.
  [[nodiscard]] RF_HD float distance() const { return path_.run_m * to_slope_ / (from_slope_ + to_slope_); }
  [[nodiscard]] RF_HD float above_line() const { return from_slope_ * distance(); }

  /// The Fresnel parameter.
  [[nodiscard]] RF_HD float nu() const {
    return (blocks() ? std::sqrt(from_slope_ * to_slope_) : nearest_) * std::sqrt(2 * path_.run_m / path_.wavelength_m);
  }

  /// With what a real hill loses beyond a knife edge, P.1812 equation (21).
  [[nodiscard]] RF_HD float loss_db() const {
    const float edge_db = knife_edge_db(nu());
    return edge_db + (1 - std::exp(-edge_db / 6)) * (10 + 2e-5F * path_.run_m);
  }

  [[nodiscard]] RF_HD float line_at(float distance) const {
    return path_.from_z + (path_.to_z - path_.from_z) * (distance / path_.run_m);
  }

 private:
  HillPath path_;
  float from_slope_ = -1e9F, to_slope_ = -1e9F, nearest_ = -1e9F;
};

namespace hill_detail {

/// The first term of the residue series over land, for vertical polarisation: P.1812 section 4.3.3.
RF_HD float first_term_db(const HillPath& path, float radius_m) {
  constexpr float kPermittivity = 22, kConductivity = 0.003F;
  const float ghz = 0.299792458F / path.wavelength_m, radius_km = radius_m / 1000;
  const float loss = square(18 * kConductivity / ghz);
  const float k = 0.036F / std::cbrt(radius_km * ghz) * std::sqrt(square(kPermittivity) + loss) /
                  std::sqrt(std::sqrt(square(kPermittivity - 1) + loss));
  const float kk = square(k);
  const float beta = (1 + 1.6F * kk + 0.67F * square(kk)) / (1 + 4.5F * kk + 1.53F * square(kk));
  const float x = 21.88F * beta * std::cbrt(ghz / square(radius_km)) * path.run_m / 1000;
  const float by_distance =
      x >= 1.6F ? 11 + 10 * std::log10(x) - 17.6F * x : -20 * std::log10(x) - 5.6488F * std::pow(x, 1.425F);
  const auto by_height = [&](float height) {
    const float b = max_of(0.9575F * square(beta) * std::cbrt(square(ghz) / radius_km) * height, 1e-9F);
    const float gain =
        b > 2 ? 17.6F * std::sqrt(b - 1.1F) - 5 * std::log10(b - 1.1F) - 8 : 20 * std::log10(b + 0.1F * b * square(b));
    return max_of(gain, 2 + 20 * std::log10(k));
  };
  return -by_distance - by_height(path.from_z) - by_height(path.to_z);
}

}  // namespace hill_detail

/// Over a smooth Earth, with the ends' heights above it: P.1812 section 4.3.2. Within sight, this is the cancellation
/// by the ground's reflection beyond the breakpoint.
RF_HD float smooth_earth_db(HillPath path) {
  constexpr float kLowestM = 0.01F;
  const float from = path.from_z = max_of(path.from_z, kLowestM), to = path.to_z = max_of(path.to_z, kLowestM);
  const float d = path.run_m, curvature = path.curvature;
  const float grazing_radius = square(d / (std::sqrt(from) + std::sqrt(to))) / 2;
  if (grazing_radius * curvature >= 1) return max_of(hill_detail::first_term_db(path, 1 / curvature), 0.F);

  // The point of reflection solves a cubic. Its arcsine form keeps its digits as the Earth flattens.
  const float c = (from - to) / (from + to), m = max_of(curvature * square(d) / (4 * (from + to)), 1e-8F);
  const float scale = std::sqrt((m + 1) / (3 * m));
  const float b = 2 * scale * std::sin(std::asin(clamp_to(1.5F * c / (scale * (m + 1)), -1.F, 1.F)) / 3);
  const float near = d * clamp_to((1 + b) / 2, 1e-6F, 1 - 1e-6F), far = d - near;
  const float clearance = ((from - curvature * square(near) / 2) * far + (to - curvature * square(far) / 2) * near) / d;
  const float needed = 0.552F * std::sqrt(near * far * path.wavelength_m / d);
  if (clearance > needed) return 0;
  return (1 - clearance / needed) * max_of(hill_detail::first_term_db(path, grazing_radius), 0.F);
}

struct HillLoss {
  float total_db;
  float smooth_db;  ///< What a smooth Earth alone would cost.
  BullingtonEdge edge;

  /// Within sight a ground reflection is a path of its own, so the smooth Earth's part fades in only as it is lost.
  [[nodiscard]] RF_HD float traced_db() const {
    constexpr float kFadeNu = 0.1F;
    return total_db - clamp_to(-edge.nu() / kFadeNu, 0.F, 1.F) * min_of(smooth_db, total_db);
  }
};

/// `profile` is like a GroundProfile. P.1812 section 4.3.4, with the smooth surface of its Attachment 1, section 5.6.
template <class Profile>
RF_HD HillLoss hill_loss(const Profile& profile, const HillPath& path) {
  const float d = path.run_m, first = profile.height(0), last = profile.height(profile.last());
  BullingtonEdge actual(path);
  float area = 0, moment = 0, highest = 0, from_angle = 0, to_angle = 0, before = first;
  for (uint32_t i = 1; i <= profile.last(); ++i) {
    const float x = profile.distance(i), x_before = profile.distance(i - 1), z = profile.height(i);
    area += (x - x_before) / d * (z + before);
    moment += (x - x_before) / d * (z * (2 * x + x_before) + before * (x + 2 * x_before)) / d;
    before = z;
    if (i == profile.last()) break;
    actual.add(x, profile.top(i));
    const float above_line = z - actual.line_at(x);
    highest = max_of(highest, above_line);
    from_angle = max_of(from_angle, above_line / x);
    to_angle = max_of(to_angle, above_line / (d - x));
  }
  const float lowering = highest > 0 ? highest / (from_angle + to_angle) : 0;
  HillPath smooth = path;
  smooth.from_z -= min_of(2 * area - moment - lowering * from_angle, first);
  smooth.to_z -= min_of(moment - area - lowering * to_angle, last);
  BullingtonEdge bulge(smooth);
  for (uint32_t i = 1; i < profile.last(); ++i) bulge.add(profile.distance(i), 0);
  const float smooth_db = max_of(smooth_earth_db(smooth), bulge.loss_db());
  return {actual.loss_db() + smooth_db - bulge.loss_db(), smooth_db, actual};
}

/// The same between two points of the scene, which lie apart in plan.
inline RF_HD_OUTLINED HillLoss hill_loss(const GroundView& ground, Vec3f from, Vec3f to, float wavelength_m) {
  const GroundProfile profile(ground.grid, from, to);
  return hill_loss(profile, {profile.distance(profile.last()), 0, to.z - from.z, wavelength_m, ground.curvature});
}

}  // namespace rfsim
