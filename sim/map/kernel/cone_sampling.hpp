#pragma once
// Which way round its Keller cone a diffracted ray leaves.

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// A wedge's coefficient falls as one over the angle from its two boundaries, of shadow or of reflection. Most rays
/// follow that shape.
class ConeSampling {
 public:
  /// Angles run from face 0 to `opening`.
  RF_HD ConeSampling(float opening, float incidence)
      : opening_(opening),
        boundary_{min_of(std::abs(kPi<float> - incidence), opening),
                  max_of(opening - std::abs(kPi<float> - (opening - incidence)), 0.F)} {}

  /// `number` is uniform in [0, 1).
  [[nodiscard]] RF_HD float angle(float number) const {
    if (number < kEven) return number / kEven * opening_;
    const float place = (number - kEven) / (1 - kEven) * 2;
    const float boundary = place < 1 ? boundary_[0] : boundary_[1];
    const float folds = (place < 1 ? place : place - 1) * total(boundary) - std::log(1 + boundary / kCore);
    return clamp_to(boundary + std::copysign(kCore * (std::exp(std::abs(folds)) - 1), folds), 0.F, opening_);
  }

  [[nodiscard]] RF_HD float density(float angle) const {
    const auto round = [&](float boundary) { return 1 / ((std::abs(angle - boundary) + kCore) * total(boundary)); };
    return kEven / opening_ + (1 - kEven) / 2 * (round(boundary_[0]) + round(boundary_[1]));
  }

 private:
  static constexpr float kCore = 0.03F;  ///< The angle within which the shape is flat, in radians.
  static constexpr float kEven = 0.2F;   ///< The share of the rays that is spread evenly.

  [[nodiscard]] RF_HD float total(float boundary) const {
    return std::log((1 + boundary / kCore) * (1 + (opening_ - boundary) / kCore));
  }

  float opening_;
  float boundary_[2];
};

}  // namespace rfsim
