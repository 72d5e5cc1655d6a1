#pragma once
// Which way round its Keller cone a diffracted ray leaves.

#include "sim/kernel/utd.hpp"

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

/// A ray that leaves a wedge.
struct ConeRay {
  Vec3f direction;
  float sin_squared;  ///< Of its angle to the edge.
  float density;      ///< Of its angle round the edge.

  /// False if the arriving ray runs along the edge, or comes out of the solid.
  RF_HD bool draw(const WedgeShape<float>& wedge, Vec3f incoming, float number) {
    const float cos_beta = dot(incoming, wedge.axis()), from = wedge.angle_of(-incoming);
    sin_squared = 1 - square(cos_beta);
    constexpr float kAlongFaceRad = 0.01F;
    const float on_open_side = clamp_to(from, 0.F, wedge.n * kPi<float>);
    if (sin_squared < 1e-6F || std::abs(from - on_open_side) > kAlongFaceRad) return false;
    const ConeSampling cone(wedge.n * kPi<float>, on_open_side);
    const float angle = cone.angle(number);
    const Complex<float> around = phasor(angle) * std::sqrt(sin_squared);
    direction = normalized(wedge.axis() * cos_beta + wedge.tangent * around.re + wedge.normal * around.im);
    density = cone.density(angle);
    return true;
  }
};

}  // namespace rfsim
