#pragma once
// Diffuse paths are samples of an integral over each rough patch that both ends see. Each receiver's samples are
// shared among such pairs of sightings by a guess of their power, and weighted to be unbiased whatever the guess.

#include "sim/paths/kernel/candidates.hpp"

namespace rfsim {

/// A sum of floats over 96 binary orders that does not depend on the order of its terms. Each bin is a fixed-point
/// number, with at least kDigits bits of every term in its range.
struct WideSum {
  static constexpr int kBins = 8, kBinOrders = 12, kLowestOrder = -80, kDigits = 20;
  uint64_t bins[kBins];

  RF_HD void add(float value) {
    const int order = binary_exponent(value);
    if (order < kLowestOrder) return;
    const int bin = min_of((order - kLowestOrder) / kBinOrders, kBins - 1);
    atomic_add(bins + bin, static_cast<uint64_t>(min_of(value / unit(bin), 0x1p40F)));
  }
  [[nodiscard]] RF_HD float total() const {
    float sum = 0;
    for (int bin = 0; bin < kBins; ++bin) sum += static_cast<float>(bins[bin]) * unit(bin);
    return sum;
  }

 private:
  RF_HD static float unit(int bin) { return power_of_two(kLowestOrder + bin * kBinOrders - kDigits); }
};

namespace patch_detail {

/// cos / distance^2 at a point of the plane.
RF_HD float irradiance(Vec3f image, float u, float v) {
  const float inverse = inverse_sqrt(square(u - image.x) + square(v - image.y) + square(image.z));
  return std::abs(image.z) * inverse * square(inverse);
}

/// The irradiance from `image` at the point of the aperture that is nearest to `viewer`.
RF_HD float irradiance_near(Vec3f viewer, Vec3f image, const PlaneRect& aperture) {
  return irradiance(image, clamp_to(viewer.x, aperture.u_min, aperture.u_max),
                    clamp_to(viewer.y, aperture.v_min, aperture.v_max));
}

/// Roughly: what lies beyond a few times the image's distance adds little.
RF_HD float solid_angle(Vec3f image, const PlaneRect& aperture) {
  const float u = clamp_to(image.x, aperture.u_min, aperture.u_max),
              v = clamp_to(image.y, aperture.v_min, aperture.v_max);
  const float reach = 2.5F * length(Vec3f{u, v, 0} - image);
  return min_of(aperture.u_max - aperture.u_min, reach) * min_of(aperture.v_max - aperture.v_min, reach) *
         irradiance(image, u, v);
}

RF_HD float guess_power(const Sighting& a, const Sighting& b) {
  const PlaneRect aperture = a.patch.aperture.overlap(b.patch.aperture);
  if (aperture.empty() || (a.patch.image.z > 0) != (b.patch.image.z > 0)) return 0;
  return a.strength * b.strength *
         max_of(solid_angle(a.patch.image, aperture) * irradiance_near(a.patch.image, b.patch.image, aperture),
                solid_angle(b.patch.image, aperture) * irradiance_near(b.patch.image, a.patch.image, aperture));
}

/// Points of an interval with a density that falls as one over their distance from an image.
class AxisWarp {
 public:
  RF_HD AxisWarp(double foot, double height, double low, double high)
      : foot_(foot),
        height_(std::abs(height)),
        low_(std::asinh((low - foot) / height_)),
        span_(std::asinh((high - foot) / height_) - low_) {}
  [[nodiscard]] RF_HD double at(double share) const { return foot_ + height_ * std::sinh(low_ + share * span_); }
  [[nodiscard]] RF_HD double density(double place) const {
    return inverse_sqrt(square(place - foot_) + square(height_)) / span_;
  }

 private:
  double foot_, height_, low_, span_;
};

struct RectWarp {
  AxisWarp u, v;

  RF_HD RectWarp(Vec3f image, const PlaneRect& aperture)
      : u(image.x, image.z, aperture.u_min, aperture.u_max), v(image.y, image.z, aperture.v_min, aperture.v_max) {}
  [[nodiscard]] RF_HD double density(double at_u, double at_v) const { return u.density(at_u) * v.density(at_v); }
};

RF_HD uint32_t image_key(uint32_t key, Vec3f image) {
  return subkey(subkey(subkey(key, bits_as<uint32_t>(image.x)), bits_as<uint32_t>(image.y)),
                bits_as<uint32_t>(image.z));
}

}  // namespace patch_detail

/// The passes that use this run twice: to add up the guesses, and to draw the samples.
struct PatchSampler {
  uint32_t key;
  WideSum* guesses;  ///< By receiver.
  float samples;     ///< Per receiver; 0 on the first run.
  AppendList<Candidate> candidates;

  /// `partners(visit)` names the transmitter's sightings that go with one of a receiver's.
  template <class Partners>
  RF_HD void sample(const Sighting& own, Partners&& partners) const {
    const float total = samples > 0 ? guesses[own.source].total() : 0;
    float sum = 0;
    partners([&](const Sighting& other) {
      const float guess = patch_detail::guess_power(other, own);
      sum += guess;
      if (guess > 0 && total > 0) draw(other, own, samples * min_of(guess / total, 1.F));
    });
    if (samples == 0) guesses[own.source].add(sum);
  }

 private:
  /// A shifted lattice, half of it gathered round the foot of each image, with the balance heuristic's weights.
  RF_HD void draw(const Sighting& from, const Sighting& to, float expected) const {
    const uint32_t own_key = patch_detail::image_key(
        patch_detail::image_key(subkey(key, to.feature.code), from.patch.image), to.patch.image);
    if (unit_float(own_key) >= expected) return;
    const auto count = static_cast<uint32_t>(std::ceil(expected));
    const double weight = expected < 1 ? 1 / expected : 1.0 / count;
    const PlaneRect aperture = from.patch.aperture.overlap(to.patch.aperture);
    const patch_detail::RectWarp first(from.patch.image, aperture), second(to.patch.image, aperture);
    const uint64_t slot = candidates.reserve(count);
    for (uint32_t i = 0; i < count; ++i) {
      const double place = 2.0 * (i + double{unit_float(subkey(own_key, 0))}) / count;
      const patch_detail::RectWarp& warp = place < 1 ? first : second;
      const double u = warp.u.at(place < 1 ? place : place - 1);
      const double v = warp.v.at(unit_float(subkey(own_key, 1) + i * kGoldenStep));
      const double area = 2 * weight / (first.density(u, v) + second.density(u, v));
      const PatchSample sample{static_cast<float>(u), static_cast<float>(v), static_cast<float>(area)};
      candidates.put(slot + i, {to.source, from.chain, to.chain, to.feature.index(), kNone, sample});
    }
  }
};

/// One item is one sighting of a receiver's.
struct JoinPatchesPass {
  PatchSampler sampler;
  SightingIndex lit;
  const Sighting* seen;
  uint32_t max_depth;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Sighting own = seen[item];
    if (own.chain == kNone || own.feature.is_edge()) return;
    sampler.sample(own, [&](const auto& visit) { lit.for_partners(own, max_depth, visit); });
  }
};

/// One item is one receiver and one patch that is lit without a reflection. Samples those that fell between the
/// receiver's few rays.
struct MissedPatchesPass {
  PatchSampler sampler;
  PathScene scene;
  DirectPairs pairs;
  Discoveries seen;
  float ray_solid_angle;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Sighting& lit = pairs.lit(item);
    const uint32_t target = pairs.target(item), patch = lit.feature.index();
    if (lit.feature.is_edge() ||
        seen.has(discovery_key::extended(discovery_key::of_source(target), FeatureKind::patch, patch)))
      return;
    const PlaneFrame frame(scene.exact.surfaces[scene.patch_surfaces[patch]]);
    const Vec3f image = frame.coordinates(pairs.targets[target].position).as<float>();
    if (std::abs(image.z) < kInPlaneM) return;
    // Little of it can be in view, and most likely nothing is.
    constexpr float kRaysInView = 0.1F;
    Sighting own;
    own.feature = lit.feature;
    own.source = static_cast<uint16_t>(target);
    own.strength = min_of(kRaysInView * ray_solid_angle / patch_detail::solid_angle(image, lit.patch.aperture), 1.F);
    own.patch = {image, lit.patch.aperture};
    sampler.sample(own, [&](const auto& visit) { visit(lit); });
  }
};

}  // namespace rfsim
