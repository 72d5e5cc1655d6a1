#include "sim/kernel/utd.hpp"

#include <gtest/gtest.h>

#include "tests/physics/maths.hpp"

namespace rfsim::test {
namespace {

/// Half-spaces of two different lossy dielectrics.
template <class Real>
SlabResponse<Real> dielectric_face(int face, Real cosine) {
  const Complex<Real> permittivity = face == 0 ? Complex<Real>{5.24F, -0.63F} : Complex<Real>{3, -2};
  const Complex<Real> root = principal_sqrt((square(cosine) - 1) + permittivity);
  return {{(cosine - root) / (cosine + root), (permittivity * cosine - root) / (permittivity * cosine + root)}, {}};
}

/// Leaves the z axis at `angle` from x.
Vec3d on_cone(double angle, double z) {
  return {std::cos(angle) * std::sqrt(1 - z * z), std::sin(angle) * std::sqrt(1 - z * z), z};
}

/// The part along `probe` of the field that a wave polarised along `source` diffracts.
template <class Real = double>
Complex<Real> coupling(double n, Vec3d in, Vec3d out, Vec3d source, Vec3d probe, Real before = 20, Real after = 30) {
  const WedgeShape<Real> wedge{{1, 0, 0}, {0, 1, 0}, static_cast<Real>(n)};
  const auto d = wedge_coefficient<Real>(WedgeAngles<Real>::of(wedge, in.as<Real>(), out.as<Real>()), before, after,
                                         kTestWavenumber, dielectric_face<Real>, fresnel_tail<Real>);
  const EdgeBasis<Real> from = edge_basis(wedge, in.as<Real>());
  const EdgeBasis<Real> to = edge_basis(wedge, out.as<Real>());
  const Real soft = dot(source.as<Real>(), from.soft), hard = dot(source.as<Real>(), from.hard);
  return (d.soft_soft * soft + d.soft_hard * hard) * dot(probe.as<Real>(), to.soft) +
         (d.hard_soft * soft + d.hard_hard * hard) * dot(probe.as<Real>(), to.hard);
}

TEST(Utd, MetalGivesKellersCoefficientAwayFromBoundaries) {
  const auto metal = [](int /*face*/, double /*cosine*/) { return SlabResponse<double>{{{-1, 0}, {1, 0}}, {}}; };
  for (const double n : {1.2, 1.5, 2.0}) {
    const double from = 20 * kDegree, to = 100 * kDegree, z = 0.4;
    const auto d = wedge_coefficient<double>({from, to, z, n}, 1e4, 1e4, kTestWavenumber, metal, fresnel_tail<double>);
    const auto pole = [&](double angle) { return 1 / (std::cos(kPi<double> / n) - std::cos(angle / n)); };
    const Complex<double> scale =
        phasor(-kPi<double> / 4) *
        (std::sin(kPi<double> / n) / (n * std::sqrt(2 * kPi<double> * kTestWavenumber * (1 - z * z))));
    EXPECT_LT(norm(d.soft_soft - scale * (pole(to - from) - pole(to + from))), 1e-12);
    EXPECT_LT(norm(d.hard_hard - scale * (pole(to - from) + pole(to + from))), 1e-12);
    EXPECT_EQ(norm(d.soft_hard), 0);
  }
}

TEST(Utd, IsReciprocalAndTheSameInSinglePrecision) {
  Dice dice(3);
  for (int i = 0; i < 2000; ++i) {
    const double n = dice.between(1.02, 2), z = dice.between(-0.99, 0.99);
    const Vec3d in = -on_cone(dice.between(0, n * kPi<double>), -z), out = on_cone(dice.between(0, n * kPi<double>), z);
    const Vec3d source = dice.direction(), probe = dice.direction();
    const Complex<double> forward = coupling(n, in, out, source, probe);
    EXPECT_LT(norm(forward - coupling(n, -out, -in, probe, source, 30.0, 20.0)), 1e-20);
    const Complex<float> single = coupling<float>(n, in, out, source, probe);
    EXPECT_LT(norm(forward - Complex<double>{single.re, single.im}), 1e-7);
  }
}

TEST(Utd, JumpsMakeUpForTheIncidentAndReflectedFields) {
  Dice dice(4);
  for (int i = 0; i < 500; ++i) {
    const double n = dice.between(1.1, 2), z = dice.between(-0.9, 0.9),
                 from = dice.between(0.01, n * kPi<double> - 0.01);
    const Vec3d in = -on_cone(from, -z), source = normalized(cross(in, dice.direction())), probe = dice.direction();
    // `lit` is the way to turn from the boundary into the region that the ray reaches.
    const auto expect_jump = [&](double boundary, double lit, Complex<double> ray) {
      if (boundary < 0 || boundary > n * kPi<double>) return;
      const Complex<double> jump = coupling(n, in, on_cone(boundary - lit * 1e-8, z), source, probe) -
                                   coupling(n, in, on_cone(boundary + lit * 1e-8, z), source, probe);
      EXPECT_LT(norm(jump * (1 / std::sqrt(20.0 * 30 / 50)) - ray), 1e-7) << i;
    };
    const auto reflected = [&](int face, Vec3d normal) {
      const PolarizedPair<double> mirror = dielectric_face(face, std::abs(dot(in, normal))).reflection;
      const Vec3d te = normalized(cross(in, normal));
      return mirror.te * (dot(source, te) * dot(probe, te)) +
             mirror.tm * (dot(source, cross(te, in)) * dot(probe, cross(te, mirrored(in, normal))));
    };
    expect_jump(from + kPi<double>, -1, {dot(source, probe), 0});
    expect_jump(from - kPi<double>, 1, {dot(source, probe), 0});
    expect_jump(kPi<double> - from, -1, reflected(0, {0, 1, 0}));
    expect_jump((2 * n - 1) * kPi<double> - from, 1, reflected(1, on_cone((n - 0.5) * kPi<double>, 0)));
  }
}

TEST(Utd, NothingLeavesThroughTheSolid) {
  EXPECT_EQ(norm(coupling(1.5, -on_cone(1, 0), on_cone(5, 0), {0, 0, 1}, {0, 0, 1})), 0);
}

}  // namespace
}  // namespace rfsim::test
