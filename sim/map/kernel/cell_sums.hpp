#pragma once

#include "sim/kernel/last_street.hpp"
#include "sim/map/kernel/fold_pass.hpp"

namespace rfsim {

/// Adds up the paths that are found from the points of one cell.
class CellSums {
 public:
  RF_HD CellSums(const Source& source, const Lobe* lobes) : source_(source), lobes_(lobes) {}

  /// The path counts in `count` slices from the first. One that was found `backwards` starts at the cell's point.
  RF_HD void add(uint32_t first, uint32_t count, const StreetPath& path, const FacadeView& walls, bool backwards) {
    const Vec3f leaving = path.roof.departure(), landing = path.roof.arrival();
    const Vec3f departure = backwards ? -normalized(path.way.leg(path.way.count - 1)) : leaving;
    const float power = mean_over_ports(departure, [&](const Field<float>& sent) {
      float sum = 0;
      // By reciprocity, the point receives what the antenna would hear of each of its two polarisations.
      for (uint32_t axis = 0; axis < (backwards ? 2 : 1); ++axis) {
        const Field<float> field =
            path.way.follow(bend_field(backwards ? unit_field(leaving, axis) : sent, leaving, landing), landing, lobes_,
                            [&](uint32_t face) { return walls.wall(face); });
        sum += backwards ? norm(field.coupling_to(sent)) : field.power();
      }
      return sum;
    });
    const MediumView& medium = source_.site.medium;
    const float bare = power * norm(path.roof.factor) * square(path.way.spreading(medium, path.roof));
    add(first, count, {bare, square(path.way.clutter_amplitude_of(medium.clutter, path.roof)), departure},
        backwards ? path.roof.points[0] : path.way.points[path.way.count], path.roof.length_m + path.way.length_m());
  }

  /// The wave that comes straight through at most `most_walls` to a piece of furniture, and on to a point in its room.
  template <class Tracer>
  RF_HD void add_by_furniture(const Tracer& tracer, uint32_t slice, Scatterer scatterer, Vec3f point,
                              const FacadeView& walls, uint32_t most_walls) {
    const Ray in_room = ray_between(scatterer.point, point), line = ray_between(source_.site.position, scatterer.point);
    if (!(scatterer.weight > 0) || tracer.blocked(in_room)) return;
    const MediumView& medium = source_.site.medium;
    Field<float> fields[2] = {source_.emit(line.direction, 0, 1), source_.emit(line.direction, 1, 1)};
    float kept = clutter_amplitude(medium.clutter, in_room, Wave::diffuse);
    Ray leg = line;
    for (uint32_t crossed = 0; leg.reach > 0; ++crossed) {
      const Hit hit = tracer.closest(leg);
      kept *= clutter_amplitude(medium.clutter, {leg.origin, leg.direction, hit.distance}, Wave::diffuse);
      if (!hit.found()) break;
      const Wall<float> wall = walls.wall(hit.triangle);
      if (crossed == most_walls || wall.slab.is_facade()) return;
      const Incidence<float> at = incidence_of(line.direction, wall.normal);
      const WallMeeting<float> meeting(at, wall.slab);
      for (Field<float>& field : fields) field = meeting.follow(field, meeting.transmission());
      leg.origin = point_behind_wall(leg.origin, hit.distance, at, walls.tolerance);
      leg.reach = dot(scatterer.point - leg.origin, line.direction);
    }
    const float spreading = medium_amplitude(medium, line) * medium_amplitude(medium, in_room) /
                            max_of(line.reach, RoomScatterers::kNearestM);
    const float bare = gain_at_one_metre((fields[0].power() + fields[1].power()) / 2) * square(spreading) *
                       scatterer.weight * medium.clutter.scattering;
    add(slice, 1, {bare, square(kept), line.direction}, point,
        line.reach + in_room.reach + RoomScatterers::detour_at(scatterer.point).length_m);
  }

  /// Summed by power.
  [[nodiscard]] RF_HD Vec3f departure() const { return departure_; }

  RF_HD void add_to(Slices& gains, DirectGain& direct) const {
    for (uint32_t slice = 0; slice < kSlices; ++slice) gains.gain[slice] += slices_.gain[slice];
    for (uint32_t i = 0; i < 2; ++i) direct.excess[i] += excess_[i];
    direct.taken += taken_;
  }

 private:
  /// A part of a slice's estimate.
  struct Sample {
    float bare_gain, clutter_kept;
    Vec3f departure;
  };

  RF_HD static Field<float> unit_field(Vec3f direction, uint32_t axis) {
    const Vec3f across = perpendicular(direction);
    return {axis == 0 ? across : cross(direction, across), {}};
  }

  RF_HD void add(uint32_t first, uint32_t count, Sample sample, Vec3f point, float length_m) {
    const float gain = sample.bare_gain * sample.clutter_kept;
    const float excess = max_of(length_m - length(point - source_.site.position), 0.F) / kExcessUnitM;
    departure_ = departure_ + sample.departure * (gain * static_cast<float>(count));
    for (uint32_t slice = first; slice < first + count; ++slice) {
      slices_.gain[slice % kSlices] += gain;
      excess_[0] += gain / kSlices * excess;
      excess_[1] += gain / kSlices * square(excess);
      taken_ += (sample.bare_gain - gain) / kSlices;
    }
  }

  /// For a field that is relative to the antenna's peak.
  [[nodiscard]] RF_HD float gain_at_one_metre(float power) const {
    return power * source_.antenna.peak_gain * square(source_.site.wavelength_m / (4 * kPi<float>));
  }

  /// Friis' gain at 1 m, times the power that `power_of(field)` says is left of the field sent in a direction.
  template <class PowerOf>
  [[nodiscard]] RF_HD float mean_over_ports(Vec3f direction, PowerOf&& power_of) const {
    float power = 0;
    for (uint32_t port = 0; port < source_.antenna.ports; ++port) power += power_of(source_.emit(direction, port, 1));
    return gain_at_one_metre(power / static_cast<float>(source_.antenna.ports));
  }

  const Source& source_;
  const Lobe* lobes_;
  Slices slices_{};
  float excess_[2] = {};
  float taken_ = 0;
  Vec3f departure_{};
};

}  // namespace rfsim
