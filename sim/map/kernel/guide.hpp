#pragma once
// A ray is a function of a few uniform numbers. A guide is a density over those numbers that is high where earlier
// rays mattered. It is known exactly, so the weights undo it whatever it is.

#include <initializer_list>

#include "sim/kernel/lattice.hpp"
#include "sim/kernel/sorted.hpp"

namespace rfsim {

/// What the numbers decide. A ray that does not scatter has no use for the last two.
enum RayAxis : uint8_t { kRouletteAxis, kAlongAxis, kAroundAxis, kLobeRiseAxis, kLobeTurnAxis, kRayAxes };

/// Fractions in units of 2^-32.
struct RayNumbers {
  uint32_t axis[kRayAxes];

  [[nodiscard]] RF_HD LatticePoint point(uint32_t key) const {
    return {unit_float(axis[kAlongAxis]), unit_float(axis[kAroundAxis]), unit_float(axis[kRouletteAxis]), key};
  }
};

/// A Z-order curve through the numbers' unit cube. The places that share their first n bits are a box of level n.
struct Curve {
  /// Leaves 22 of 64 bits for counting boxes. No run would find a smaller one.
  static constexpr uint32_t kBits = 42;

  uint64_t masks[kRayAxes] = {};  ///< The bits of a place that belong to each axis.

  /// The next bits halve each of these axes in turn, so many times over.
  Curve& halve(std::initializer_list<RayAxis> axes, uint32_t times) {
    uint32_t bit = 0;
    for (uint32_t axis = 0; axis < kRayAxes; ++axis) bit += halvings(axis, kBits);
    for (size_t i = 0; i < times * axes.size() && bit < kBits; ++i, ++bit)
      masks[axes.begin()[i % axes.size()]] |= uint64_t{1} << (kBits - 1 - bit);
    return *this;
  }
  /// The same with all the bits that are left.
  Curve& then_in_turn(std::initializer_list<RayAxis> axes) { return halve(axes, kBits); }

  /// The digits that a place leaves open are drawn from `key`.
  [[nodiscard]] RF_HD RayNumbers numbers_at(uint64_t place, uint32_t key) const {
    RayNumbers numbers{};
    for (uint32_t axis = 0; axis < kRayAxes; ++axis) {
      uint32_t value = subkey(key, axis);
      for (uint64_t left = masks[axis]; left != 0; left &= left - 1)
        value = value >> 1 | ((place & left & (0 - left)) != 0 ? 1U << 31 : 0);
      numbers.axis[axis] = value;
    }
    return numbers;
  }

  [[nodiscard]] RF_HD uint64_t place_of(const RayNumbers& numbers) const {
    uint64_t place = 0;
    for (uint32_t axis = 0; axis < kRayAxes; ++axis) {
      uint64_t value = uint64_t{numbers.axis[axis]} >> (32 - halvings(axis, kBits));
      for (uint64_t left = masks[axis]; left != 0; left &= left - 1, value >>= 1)
        place |= (value & 1) != 0 ? left & (0 - left) : 0;
    }
    return place;
  }

  /// How often the boxes of a level have been halved along an axis.
  [[nodiscard]] RF_HD uint32_t halvings(uint32_t axis, uint32_t level) const {
    return set_bits(masks[axis] >> (kBits - level));
  }
};

/// For the directions in which rays leave a point.
inline Curve sphere_curve() {
  return Curve().then_in_turn({kAroundAxis, kAlongAxis});
}

/// Where a box begins or ends, as a number that sorts by place.
struct BoxEnd {
  static constexpr uint32_t kTagBits = 7;
  uint64_t place;
  uint32_t level;
  bool begins;

  [[nodiscard]] RF_HD uint64_t packed() const { return place << kTagBits | (begins ? 64 : 0) | level; }
  RF_HD static BoxEnd unpacked(uint64_t bits) {
    return {bits >> kTagBits, static_cast<uint32_t>(bits & 63), (bits & 64) != 0};
  }
};

struct GuidedDraw {
  RayNumbers numbers;
  float weight;  ///< One over the density.
  uint32_t key;  ///< For the ray's other random numbers.
};

/// The sum of boxes that each hold the same share of the rays.
struct Guide {
  Curve curve;
  const uint64_t* ends = nullptr;    ///< Sorted BoxEnds; null for an even density.
  const uint64_t* masses = nullptr;  ///< From the curve's start up to the next end. A box holds 2^kBits.
  uint32_t end_count = 0;
  uint32_t boxes = 1;  ///< Those that cover the whole cube included.

  /// One of `rays` that are stratified along the curve, so that neighbours in a warp are neighbours in the scene.
  [[nodiscard]] RF_HD GuidedDraw draw(uint32_t ray, uint32_t rays, uint32_t round_key) const {
    const uint32_t key = subkey(round_key, ray);
    const double share = (ray + scramble(~key) * 0x1p-32) / rays;
    const uint64_t total = uint64_t{boxes} << Curve::kBits;
    const uint64_t target = min_of(static_cast<uint64_t>(share * static_cast<double>(total)), total - 1);
    if (ends == nullptr) return {curve.numbers_at(target, key), 1, scramble(key)};
    const uint32_t piece = first_not_below(masses, end_count, target + 1);
    const uint64_t before = piece == 0 ? 0 : masses[piece - 1], begin = BoxEnd::unpacked(ends[piece]).place;
    const uint64_t width = BoxEnd::unpacked(ends[piece + 1]).place - begin;
    const double stretch = static_cast<double>(width) / static_cast<double>(masses[piece] - before);
    const auto offset = static_cast<uint64_t>(static_cast<double>(target - before) * stretch);
    return {curve.numbers_at(begin + min_of(offset, width - 1), key), static_cast<float>(stretch * boxes),
            scramble(key)};
  }
};

}  // namespace rfsim
