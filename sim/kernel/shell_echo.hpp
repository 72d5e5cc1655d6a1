#pragma once

#include "sim/kernel/physical_optics.hpp"

namespace rfsim {

/// The echo of a shell. Its faces may hide each other, and flat ones pass the wave on up to twice, as in a corner.
template <class Real>
class ShellEcho {
  using Slabs = typename SlabTable<Real>::Type;

 public:
  RF_HD ShellEcho(const Body& shell, const BodyView& bodies, BvhView bvh, const Face* faces, Slabs slabs)
      : shell_(shell), bodies_(bodies), bvh_(bvh), faces_(faces), slabs_(slabs) {}

  /// From the axes `sent` of the ray that arrives to the axes `heard` of the one that leaves, over the field of free
  /// space after `length_m`. Bounces are followed from each end in turn, so that their mean is reciprocal.
  [[nodiscard]] RF_HD EdgeMatrix<Real> between(Vec3d from, const EdgeBasis<double>& sent, Vec3d to,
                                               const EdgeBasis<double>& heard, double length_m,
                                               double wavenumber) const {
    const Vec3d own_from = shell_.to_own(from - shell_.center), own_to = shell_.to_own(to - shell_.center);
    const EdgeBasis<double> first{shell_.to_own(sent.soft), shell_.to_own(sent.hard)},
        last{shell_.to_own(heard.soft), shell_.to_own(heard.hard)};
    const optics_detail::EchoEnds there{own_from, own_to, length_m, wavenumber},
        back{own_to, own_from, length_m, wavenumber};
    const bool has_bounces = passes_on(1e-3 * shell_.mirror_side_mm, wavenumber);
    EdgeMatrix<Real> sum{};
    for (const int beams_across : {kFewBeams, kManyBeams}) {
      sum = one_way(there, first, last, beams_across, true);
      if (!has_bounces) break;
      const EdgeMatrix<Real> other = one_way(back, last, first, beams_across, false);
      sum = sum + EdgeMatrix<Real>{other.soft_soft, other.hard_soft, other.soft_hard, other.hard_hard};
      // Only a glint, whose cross-section is above the shell's area, is worth the many beams.
      const Real power = (norm(sum.soft_soft) + norm(sum.soft_hard) + norm(sum.hard_soft) + norm(sum.hard_hard)) / 2;
      if (power * (4 * kPi<double> * square(length(own_from) * length(own_to) / length_m)) < Real(shell_.area_m2))
        break;
    }
    return sum;
  }

 private:
  /// Across the shell: how many of its pieces are followed on, and tested for being hidden.
  static constexpr int kFewBeams = 4, kManyBeams = 24;
  static constexpr int kMostBounces = 3;

  struct Wave {
    Field<Real> soft, hard;
  };

  /// A face under a wavelength across forms no beam.
  [[nodiscard]] RF_HD bool passes_on(double flat_side_m, double wavenumber) const {
    return !shell_.is_convex && flat_side_m * wavenumber > 2 * kPi<double>;
  }

  [[nodiscard]] RF_HD double clearance_m() const { return 1e-4 + 1e-6 * length(shell_.center); }

  /// The nearest of its own faces along a ray that leaves one, in its frame.
  [[nodiscard]] RF_HD_OUTLINED Hit next_face(Vec3d point, Vec3d facing, Vec3d direction) const {
    const Ray ray{(shell_.center + shell_.from_own(point + facing * clearance_m())).template as<float>(),
                  shell_.from_own(direction).as<float>(), static_cast<float>(2 * length(shell_.half))};
    const RayTriangleTest test(ray);
    Hit hit{ray.reach, kNone};
    visit_along(bvh_, ray, [&](const BvhTriangle& triangle, float& reach) {
      const float distance = test.distance(triangle);
      if (distance >= 0 && (distance < reach || (distance == reach && triangle.id < hit.triangle)) &&
          bodies_.at(triangle.id) == &shell_) {
        hit = {distance, triangle.id};
        reach = distance;
      }
      return false;
    });
    return hit;
  }

  [[nodiscard]] RF_HD bool sees(Vec3d point, Vec3d facing, Vec3d end) const {
    return !next_face(point, facing, normalized(end - point)).found();
  }

  [[nodiscard]] RF_HD_OUTLINED Wave turned(const Wave& wave, uint32_t material, Vec3d front, Vec3d incoming,
                                           Vec3d outgoing) const {
    const Slab<Real> wall = slab_of(slabs_, material);
    return {turned_by_mirror(wave.soft, wall, front, incoming, outgoing),
            turned_by_mirror(wave.hard, wall, front, incoming, outgoing)};
  }

  RF_HD static void add(Wave& sum, const Wave& wave, Complex<double> echo) {
    sum = {sum.soft + wave.soft * echo.as<Real>(), sum.hard + wave.hard * echo.as<Real>()};
  }

  /// Has half of what bounces.
  [[nodiscard]] RF_HD_OUTLINED EdgeMatrix<Real> one_way(const optics_detail::EchoEnds& ends,
                                                        const EdgeBasis<double>& sent, const EdgeBasis<double>& heard,
                                                        int beams_across, bool with_first_echoes) const {
    using namespace optics_detail;
    const Wave arriving{{sent.soft.as<Real>(), {}}, {sent.hard.as<Real>(), {}}};
    const auto along_ray = [](const EdgeBasis<double>& axes, Vec3d roughly) {
      const Vec3d normal = cross(axes.soft, axes.hard);
      return dot(normal, roughly) > 0 ? normal : -normal;
    };
    const Vec3d incoming = along_ray(sent, -ends.from), outgoing = along_ray(heard, ends.to);
    const double spacing_m = 2 * length(shell_.half) / beams_across;
    Wave sum{};
    Complex<double> of_material[2] = {};  // Off the fronts of its faces, and off their backs.
    Vec3d tested_at{kFar, 0, 0}, tested_facing{};
    bool is_seen = false;
    for (uint32_t i = 0; i < shell_.facet_count; ++i) {
      const Facet& facet = bodies_.facets[shell_.first_facet + i];
      const Vec3d front =
          normalized(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]).as<double>());
      const bool is_back = dot(ends.from - facet.corners[0].as<double>(), front) < 0;
      const Vec3d facing = is_back ? -front : front;
      if (passes_on(facet.flat_side_m, ends.wavenumber)) {
        const double side_m =
            sqrt(2 * length(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0])));
        Pieces(facet, kFar, ends.wavenumber, side_m / spacing_m).for_each([&](const Piece& piece, Vec3d /*point*/) {
          pass_on(ends, piece, facing, is_back, facet.material, arriving, incoming, outgoing, sum);
        });
      }
      if (!with_first_echoes) continue;
      const Pieces pieces(facet, ends.longest_piece_m(), ends.wavenumber);
      if (dot(ends.to - facet.corners[0].as<double>(), facing) > 0) {
        pieces.for_each([&](const Piece& piece, Vec3d point) {
          if (length(point - tested_at) > spacing_m || dot(facing, tested_facing) < 0.9) {
            tested_at = point;
            tested_facing = facing;
            is_seen = sees(point, facing, ends.from) && sees(point, facing, ends.to);
          }
          if (is_seen) of_material[is_back] = of_material[is_back] + ends.echo_of(piece, ends.from, pieces.is_curved());
        });
      }
      if (i + 1 < shell_.facet_count && (&facet)[1].material == facet.material) continue;
      for (int side = 0; side < 2; ++side) {
        add(sum, turned(arriving, facet.material, side == 0 ? -incoming : incoming, incoming, outgoing),
            of_material[side]);
        of_material[side] = {};
      }
    }
    const auto soft = EdgeField<Real>::of(sum.soft, heard), hard = EdgeField<Real>::of(sum.hard, heard);
    return {soft.soft, hard.soft, soft.hard, hard.hard};
  }

  /// Follows the beam that a piece reflects, if it is lit, and adds the echo of each face that it lands on.
  RF_HD_OUTLINED void pass_on(const optics_detail::EchoEnds& ends, optics_detail::Piece piece, Vec3d facing,
                              bool is_back, uint32_t material, Wave wave, Vec3d incoming, Vec3d outgoing,
                              Wave& sum) const {
    Vec3d image = ends.from;
    for (int bounce = 1; bounce < kMostBounces; ++bounce) {
      const Vec3d start = piece.middle();
      image = start + mirrored(image - start, facing);
      const Vec3d direction = normalized(start - image);
      const Hit hit = next_face(start, facing, direction);
      if (!hit.found() || (bounce == 1 && !sees(start, facing, ends.from))) return;
      wave = turned(wave, material, is_back ? -facing : facing, incoming, mirrored(incoming, facing));
      incoming = mirrored(incoming, facing);

      const Vec3d front = shell_.to_own(faces_[hit.triangle].normal.as<double>());
      const Vec3d landing = start + facing * clearance_m() + direction * double{hit.distance};
      if (abs(dot(direction, front)) < 0.02) return;
      is_back = dot(direction, front) > 0;
      facing = is_back ? -front : front;
      material = faces_[hit.triangle].material;
      for (Vec3d& corner : piece.corners)
        corner = image + (corner - image) * (dot(landing - image, front) / dot(corner - image, front));
      if (sees(piece.middle(), facing, ends.to))
        add(sum, turned(wave, material, front, incoming, outgoing), ends.echo_of(piece, image, false) * 0.5);
    }
  }

  const Body& shell_;
  const BodyView& bodies_;
  BvhView bvh_;
  const Face* faces_;
  Slabs slabs_;
};

}  // namespace rfsim
