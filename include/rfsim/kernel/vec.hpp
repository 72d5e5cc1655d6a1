#pragma once
// Points, directions and boxes, for programs and for GPU code alike.

#include <cmath>
#include <cstdint>

/// Marks a function that is compiled for both the host and the device.
#ifdef __CUDACC__
#define RF_HD __host__ __device__ __forceinline__
#elif defined(RFSIM_PLAIN_INLINE)
// For code that no solve waits for. Whole passes in one function take many times as long to compile.
#define RF_HD inline
#else
#define RF_HD inline __attribute__((always_inline))
#endif

namespace rfsim {

template <class Real>
inline constexpr Real kPi = static_cast<Real>(3.14159265358979323846);

/// "No such triangle, surface or edge."
inline constexpr uint32_t kNone = 0xFFFFFFFFU;

/// Farther than any scene reaches, yet safe to multiply.
inline constexpr float kFar = 1e15F;

template <class T>
RF_HD T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
RF_HD T max_of(T a, T b) {
  return a < b ? b : a;
}

template <class T>
RF_HD T clamp_to(T value, T low, T high) {
  return min_of(max_of(value, low), high);
}

template <class T>
RF_HD T square(T value) {
  return value * value;
}

RF_HD double inverse_sqrt(double value) {
  return 1 / std::sqrt(value);
}

RF_HD float inverse_sqrt(float value) {
#ifdef __CUDA_ARCH__
  return rsqrtf(value);
#else
  return 1 / std::sqrt(value);
#endif
}

template <class Real>
struct Vec3 {
  Real x, y, z;

  template <class Other>
  [[nodiscard]] RF_HD Vec3<Other> as() const {
    return {static_cast<Other>(x), static_cast<Other>(y), static_cast<Other>(z)};
  }
  RF_HD Real operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  friend RF_HD Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend RF_HD Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend RF_HD Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend RF_HD Vec3 operator*(Vec3 a, Real s) { return {a.x * s, a.y * s, a.z * s}; }
  friend RF_HD Vec3 operator*(Real s, Vec3 a) { return a * s; }
  friend RF_HD Vec3 operator/(Vec3 a, Real s) { return {a.x / s, a.y / s, a.z / s}; }
  friend RF_HD bool operator==(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend RF_HD bool operator!=(Vec3 a, Vec3 b) { return !(a == b); }
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

template <class Real>
RF_HD Real dot(Vec3<Real> a, Vec3<Real> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Real>
RF_HD Vec3<Real> cross(Vec3<Real> a, Vec3<Real> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
RF_HD Real length(Vec3<Real> a) {
  using std::sqrt;
  return sqrt(dot(a, a));
}

template <class Real>
RF_HD Vec3<Real> normalized(Vec3<Real> a) {
  return a * inverse_sqrt(dot(a, a));
}

/// The mirror image of a direction in a plane with the given unit normal.
template <class Real>
RF_HD Vec3<Real> mirrored(Vec3<Real> direction, Vec3<Real> normal) {
  return direction - normal * (2 * dot(direction, normal));
}

/// Some unit vector at right angles to a unit vector (Duff et al., JCGT 6(1), 2017).
template <class Real>
RF_HD Vec3<Real> perpendicular(Vec3<Real> n) {
  const Real sign = n.z < 0 ? Real(-1) : Real(1);
  const Real a = -1 / (sign + n.z);
  return {1 + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x};
}

/// An axis-aligned box, empty until a point is added.
template <class Real>
struct Box {
  Vec3<Real> min{kFar, kFar, kFar};
  Vec3<Real> max{-kFar, -kFar, -kFar};

  RF_HD void add(Vec3<Real> p) {
    min = {min_of(min.x, p.x), min_of(min.y, p.y), min_of(min.z, p.z)};
    max = {max_of(max.x, p.x), max_of(max.y, p.y), max_of(max.z, p.z)};
  }
  [[nodiscard]] RF_HD bool empty() const { return min.x > max.x; }
  [[nodiscard]] RF_HD Vec3<Real> center() const { return (min + max) * Real(0.5); }
  [[nodiscard]] RF_HD Vec3<Real> size() const { return max - min; }
};

/// Indices of vertices.
struct TriangleCorners {
  uint32_t a, b, c;
  RF_HD uint32_t operator[](int corner) const { return corner == 0 ? a : (corner == 1 ? b : c); }
};

}  // namespace rfsim
