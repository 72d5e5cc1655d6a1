#pragma once
// Reflection and transmission at a wall, by ITU-R P.2040-3 section 2.2.
//
// The transverse electric (TE) unit vector is s = direction x normal, normalised, and is the same before and after.
// The transverse magnetic (TM) one is s x direction, with each ray's own direction. A perfect conductor therefore
// reflects with TE = -1 and TM = +1.

#include "geometry/kernel/bvh_view.hpp"
#include "sim/kernel/complex.hpp"

namespace rfsim {

/// All kinds reflect at their near face alike. They differ in what lies behind it.
enum class WallKind : uint32_t {
  slab,        ///< A far face, which reflects too and lets the rest through.
  half_space,  ///< More of the same, without end.
  facade,      ///< A building, which is entered at a loss; see facade.hpp.
  layered      ///< Slabs that touch.
};

template <class Real>
struct Slab;

/// What `slab_of` takes: a slab for each material, and after those the layers.
template <class Real>
struct SlabTable {
  using Type = const Slab<Real>*;
};

/// A wall's layers in such a table.
struct LayerSpan {
  uint32_t first : 24;
  uint32_t count : 7;
  uint32_t is_reversed : 1;
};

/// A material at one frequency. Aligned for `load_record`.
template <class Real>
struct alignas(alignof(Real) > 16 ? alignof(Real) : 16) Slab {
  Complex<Real> permittivity;
  Real scattering;  ///< Effective roughness S; see wall.hpp.
  union {
    Real thickness_rad;  ///< Of a slab, or of all layers: the thickness times the free-space wavenumber.
    Real entry_loss_db;  ///< Of WallKind::facade, head on.
  };
  WallKind kind;
  LayerSpan layers{};
  typename SlabTable<Real>::Type table{};  ///< That it was loaded from.

  [[nodiscard]] RF_HD Slab seen(bool from_behind) const {
    Slab turned = *this;
    turned.layers.is_reversed = from_behind ? 1 : 0;
    return turned;
  }
  [[nodiscard]] RF_HD bool is_facade() const { return kind == WallKind::facade; }
  /// Of the power that a smooth wall would reflect.
  [[nodiscard]] RF_HD Real diffuse_share() const { return square(scattering); }
  [[nodiscard]] RF_HD Real specular_share() const { return 1 - diffuse_share(); }
};
static_assert(sizeof(Slab<float>) == 32 && sizeof(Slab<double>) == 48, "a GPU loads these at every wall");

template <class Real>
RF_HD Slab<Real> slab_of(const Slab<Real>* table, uint32_t index) {
  Slab<Real> slab = load_record(table + index);
  slab.table = table;
  return slab;
}

/// An amplitude falls by exp(-this) for each decibel.
inline constexpr float kNepersPerDb = 0.115129255F;

template <class Real>
struct PolarizedPair {
  Complex<Real> te, tm;

  template <class Other>
  [[nodiscard]] RF_HD PolarizedPair<Other> as() const {
    return {te.template as<Other>(), tm.template as<Other>()};
  }
  friend RF_HD PolarizedPair operator*(const PolarizedPair& a, const PolarizedPair& b) {
    return {a.te * b.te, a.tm * b.tm};
  }
  friend RF_HD PolarizedPair operator*(const PolarizedPair& a, Complex<Real> factor) {
    return {a.te * factor, a.tm * factor};
  }
  friend RF_HD PolarizedPair operator*(const PolarizedPair& a, Real scale) { return {a.te * scale, a.tm * scale}; }
};

template <class Real>
struct SlabResponse {
  PolarizedPair<Real> reflection, transmission;
};

/// One face of a slab, as if there were no other behind it.
template <class Real>
struct Interface {
  PolarizedPair<Real> reflection;
  Complex<Real> root;  ///< sqrt(permittivity - sin^2): the wavenumber across the slab, over that of free space.

  /// What a wave loses on one way through.
  [[nodiscard]] RF_HD Real nepers_through(const Slab<Real>& slab) const { return -root.im * slab.thickness_rad; }
};

/// Equations (37a) and (37b), for the cosine of the angle from the normal.
template <class Real>
RF_HD Interface<Real> interface_of(const Slab<Real>& slab, Real cosine) {
  const Complex<Real> root = principal_sqrt((square(cosine) - 1) + slab.permittivity);
  const Complex<Real> scaled_cosine = slab.permittivity * cosine;
  return {{(cosine - root) / (cosine + root), (scaled_cosine - root) / (scaled_cosine + root)}, root};
}

/// All bounces between a slab's two faces: equations (43a), (43b) and (44), with one_way = exp(-jq).
template <class Real>
RF_HD SlabResponse<Real> sum_of_bounces(const Slab<Real>& slab, const Interface<Real>& face) {
  const Complex<Real> te = face.reflection.te, tm = face.reflection.tm;
  const Complex<Real> one_way = phasor(-face.root.re * slab.thickness_rad) * exponential(-face.nepers_through(slab));
  const Complex<Real> both_ways = one_way * one_way;
  const Complex<Real> echo = Real(1) - both_ways;
  const Complex<Real> te_squared = te * te, tm_squared = tm * tm;
  const Complex<Real> te_series = reciprocal(Real(1) - te_squared * both_ways);
  const Complex<Real> tm_series = reciprocal(Real(1) - tm_squared * both_ways);
  return {{te * echo * te_series, tm * echo * tm_series},
          {(Real(1) - te_squared) * one_way * te_series, (Real(1) - tm_squared) * one_way * tm_series}};
}

/// Past this one-way loss, 260 dB, nothing comes through a slab or back from its far face.
inline constexpr float kOpaqueNepers = 30;

/// A facade reflects as a half-space does. Head on it lets in what its entry loss says, and at a slant as much less as
/// it reflects more.
template <class Real>
RF_HD PolarizedPair<Real> facade_transmission(const Slab<Real>& slab, const Interface<Real>& face) {
  // Metal reflects nearly all, and must not be divided by nothing.
  const Real head_on = max_of(1 - norm(interface_of(slab, Real(1)).reflection.te), Real(0.5));
  const Real entry = exp(-kNepersPerDb * slab.entry_loss_db);
  const auto part = [&](Complex<Real> reflection) {
    return Complex<Real>{entry * sqrt(clamp_to((1 - norm(reflection)) / head_on, Real(0), Real(1))), 0};
  };
  return {part(face.reflection.te), part(face.reflection.tm)};
}

template <class Real>
RF_HD SlabResponse<Real> homogeneous_response(const Slab<Real>& slab, const Interface<Real>& face) {
  if (slab.kind == WallKind::half_space || face.nepers_through(slab) > kOpaqueNepers) return {face.reflection, {}};
  return sum_of_bounces(slab, face);
}

/// Each layer is a slab in air, with no air left between them. From the far one on, each is put before those behind it,
/// and the bounces between the two are a geometric series.
template <class Real>
RF_HD_OUTLINED SlabResponse<Real> layered_response(typename SlabTable<Real>::Type table, LayerSpan layers,
                                                   Real cosine) {
  constexpr double kFlattest = sizeof(Real) == sizeof(float) ? 1e-3 : 1e-7;  // Beside 1, its square must still show.
  SlabResponse<Real> behind{{}, {{1, 0}, {1, 0}}};
  const auto put_before = [](Complex<Real> r, Complex<Real> t, Complex<Real>& reflection, Complex<Real>& transmission) {
    const Complex<Real> bounces = norm(t) > 0 ? t / (Real(1) - r * reflection) : t;
    reflection = r + t * reflection * bounces;
    transmission = transmission * bounces;
  };
  for (uint32_t i = 0; i < layers.count; ++i) {
    const Slab<Real> layer = slab_of(table, layers.first + (layers.is_reversed != 0 ? i : layers.count - 1 - i));
    const SlabResponse<Real> own = homogeneous_response(layer, interface_of(layer, max_of(cosine, Real(kFlattest))));
    put_before(own.reflection.te, own.transmission.te, behind.reflection.te, behind.transmission.te);
    put_before(own.reflection.tm, own.transmission.tm, behind.reflection.tm, behind.transmission.tm);
  }
  return behind;
}

/// Coefficients of the smooth wall, for the cosine of the angle from its normal.
template <class Real>
RF_HD SlabResponse<Real> slab_response(const Slab<Real>& slab, Real cosine) {
  if (slab.kind == WallKind::layered) return layered_response<Real>(slab.table, slab.layers, cosine);
  const Interface<Real> face = interface_of(slab, cosine);
  if (slab.is_facade()) return {face.reflection, facade_transmission(slab, face)};
  return homogeneous_response(slab, face);
}

/// A transmission has the phase of the wall's whole thickness, and a ray's length has that of the air in its place.
/// This factor takes the air out. Powers have no need of it.
template <class Real>
RF_HD Complex<Real> without_replaced_air(const Slab<Real>& slab, Real cosine) {
  const bool has_thickness = slab.kind == WallKind::slab || slab.kind == WallKind::layered;
  return has_thickness ? phasor(slab.thickness_rad * cosine) : Complex<Real>{1, 0};
}

}  // namespace rfsim
