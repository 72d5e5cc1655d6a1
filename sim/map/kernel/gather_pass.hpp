#pragma once
// A street in shadow is lit by the few rough walls that see the transmitter. A ray scattered there seldom finds its way
// down, but a ray from the street soon finds such a wall. So paths that begin with a scattering are traced backwards.

#include "sim/map/kernel/cell_sums.hpp"

namespace rfsim {

/// Items are (source, cell).
struct GatherPass {
  static constexpr int kMaxRegisters = 128;

  MapSurface surface;
  const Source* sources = nullptr;
  Walls walls;
  FacadeView facades;  ///< Without slabs.
  GroundView ground;
  bool scatters_twice = false;
  uint32_t rays_per_slice = 1;
  const uint8_t* indoor = nullptr;
  DirectGain* direct = nullptr;  ///< Takes the delays.
  Slices* gains = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    constexpr uint32_t kRaysPerPoint = 8, kRaysPerDoubleScattering = 4;
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const uint32_t cell = static_cast<uint32_t>(item) % surface.cells();
    if (source.site.in_building) return 0;
    StreetFinder finder{facades, {{}, ground}, source.site.position, source.site.wavenumber(), 1};
    finder.facades.slabs = source.site.slabs;
    const bool near_building = surface.around(indoor, cell) != Neighbourhood::none;
    const float share = 1 / static_cast<float>(rays_per_slice);
    CellSums sums(source, walls.lobes);
    uint32_t segments = 0;
    for (uint32_t slice = 0; slice < kSlices; ++slice) {
      const uint32_t key = subkey(subkey(~source.site.key ^ kGoldenStep, cell), slice);
      Vec3f point{};
      bool inside = false;
      for (uint32_t i = 0; i < rays_per_slice; ++i) {
        const uint32_t own = subkey(key, i);
        const auto uniform = [&](uint32_t which) { return unit_float(subkey(~own, which)); };
        if (i % kRaysPerPoint == 0) {
          point = surface.point_in(cell, uniform(0), uniform(1));
          inside = near_building && finder.facades.encloses(tracer, point);
        }
        const float even = (static_cast<float>(i) + unit_float(key)) * share;
        const float around = unit_float(scramble(key) + i * kGoldenStep);
        const Glance glance(even, around);
        const Vec3f across = perpendicular(glance.direction) * std::sqrt(glance.solid_angle * share);
        const RayState<2> ray{point,
                              glance.direction,
                              {{across, {}}, {cross(glance.direction, across), {}}},
                              uniform(2),
                              own,
                              0,
                              inside ? Side::leaving : Side::outside};
        segments += follow(tracer, source, ray, slice, sums);

        if (!scatters_twice || inside || (i + subkey(~key, 0)) % kRaysPerDoubleScattering != 0) continue;
        segments += 2;
        StreetPath path;
        if (finder.scatter_twice(tracer, point, {even, around, uniform(3), uniform(4)},
                                 share * kRaysPerDoubleScattering, path))
          sums.add(slice, 1, path, finder.facades);
      }
    }
    sums.add_to(gains[item], direct[item]);
    return segments;
  }

 private:
  /// Follows a ray that carries the receiver's two polarisations, and joins it to the source at each rough wall.
  template <class Tracer>
  RF_HD uint32_t follow(const Tracer& tracer, const Source& source, RayState<2> ray, uint32_t slice,
                        CellSums& sums) const {
    const SiteView& site = source.site;
    const Vec3f start = ray.origin;
    float length_m = 0, kept = 1;
    uint32_t segments = 0;
    while (walls.may_be_hit(ray.origin, ray.direction)) {
      const Hit hit = tracer.closest({ray.origin, ray.direction, kFar});
      ++segments;
      if (!hit.found()) break;
      const bool outside = ray.side == Side::outside;
      length_m += hit.distance;
      kept *= square(leg_amplitude(site.medium, {ray.origin, ray.direction, hit.distance}, !outside));
      const Wall<float> wall = wall_of(walls.faces, site.slabs, hit.triangle);
      const Incidence<float> at = incidence_of(ray.direction, wall.normal);
      const Ray light = ray_between(point_before_wall(ray.origin, hit.distance, at, walls.tolerance), site.position);
      if (outside && wall.slab.scattering > 0 && dot(light.direction, at.normal) > 0) {
        ++segments;
        if (!tracer.blocked(light))
          sums.add(slice, kept * scattered_gain(sums, site, wall, light, ray), start, length_m + light.reach);
      }
      if (ray.depth + 2 > walls.max_depth) break;
      // Each reflection leaves little, so only half of the rays go on to another.
      if (outside && ray.depth > 0) {
        if (subkey(scramble(ray.key), ray.depth) % 2 == 0) break;
        kept *= 2;
      }
      const Exits exits{true, !outside || !wall.slab.is_facade(), false};
      if (meet_wall<false, true>(walls, site.slabs, hit, exits, ray, [](Vec3f, Vec3f) { return true; }) == Branch::none)
        break;
    }
    return segments;
  }

  /// By reciprocity, the ray's fields say how much of the scattered one reaches its start.
  [[nodiscard]] RF_HD float scattered_gain(const CellSums& sums, const SiteView& site, const Wall<float>& wall,
                                           const Ray& light, const RayState<2>& ray) const {
    const Lobe& lobe = walls.lobes[wall.material];
    const Vec3f incoming = -light.direction, outgoing = -ray.direction;
    const Incidence<float> at = incidence_of(incoming, wall.normal);
    const float power = sums.mean_over_ports(incoming, [&](const Field<float>& sent) {
      const Field<float> field = scattered_field(sent, wall.slab, lobe, incoming, outgoing, at.normal);
      float sum = 0;
      for (const Field<float>& back : ray.field)
        sum += norm(field.along(back.re) + field.along(back.im) * Complex<float>{0, 1});
      return sum;
    });
    return power * at.cosine * lobe_density(lobe, incoming, outgoing, at.normal) *
           square(medium_amplitude(site.medium, light) / max_of(light.reach, site.wavelength_m));
  }
};

}  // namespace rfsim
