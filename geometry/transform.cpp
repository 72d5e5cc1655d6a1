#include "geometry/transform.hpp"

namespace rfsim {

Transform Transform::translation(Vec3d by) {
  return {.origin = by};
}

Transform Transform::scaling(Vec3d by) {
  return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}};
}

Transform Transform::rotation(Vec3d axis, double angle_deg) {
  double cosine = std::cos(angle_deg * kPi<double> / 180);
  double sine = std::sin(angle_deg * kPi<double> / 180);
  if (std::fmod(angle_deg, 90) == 0) {  // Keeps walls exactly on their axes.
    cosine = std::round(cosine);
    sine = std::round(sine);
  }
  // Rodrigues' formula.
  const auto turned = [&](Vec3d v) {
    return v * cosine + cross(axis, v) * sine + axis * (dot(axis, v) * (1 - cosine));
  };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
}

Transform Transform::upright(UpAxis up) {
  if (up == UpAxis::y) return {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
  if (up == UpAxis::x) return {{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}};  // As COLLADA has it: -y is to the right.
  return {};
}

}  // namespace rfsim
