#pragma once

#include "sim/kernel/last_street.hpp"
#include "sim/map/kernel/fold_pass.hpp"

namespace rfsim {

/// Adds up the paths that are found from the points of one cell.
class CellSums {
 public:
  RF_HD CellSums(const Source& source, const Lobe* lobes) : source_(source), lobes_(lobes) {}

  /// The path counts in `count` slices from the first.
  RF_HD void add(uint32_t first, uint32_t count, const StreetPath& path, const FacadeView& walls) {
    const Vec3f departure = path.roof.departure(), arrival = path.roof.arrival();
    const float power = mean_over_ports(departure, [&](const Field<float>& sent) {
      const Field<float> field = bend_field(sent, departure, arrival);
      return path.way.follow(field, arrival, lobes_, [&](uint32_t face) { return walls.wall(face); }).power();
    });
    const MediumView& medium = source_.site.medium;
    const float gain = power * norm(path.roof.factor) *
                       square(path.way.spreading(medium, path.roof.length_m) *
                              string_amplitude(medium, path.roof.points, path.roof.bends + 2));
    departure_ = departure_ + departure * (gain * static_cast<float>(count));
    for (uint32_t slice = first; slice < first + count; ++slice)
      add(slice, gain, path.way.points[path.way.count], path.roof.length_m + path.way.length_m());
  }

  /// Summed by power.
  [[nodiscard]] RF_HD Vec3f departure() const { return departure_; }

  RF_HD void add_to(Slices& gains, DirectGain& direct) const {
    for (uint32_t slice = 0; slice < kSlices; ++slice) gains.gain[slice] += slices_.gain[slice];
    for (uint32_t i = 0; i < 2; ++i) direct.excess[i] += excess_[i];
  }

 private:
  /// `gain` is a part of the slice's estimate.
  RF_HD void add(uint32_t slice, float gain, Vec3f point, float length_m) {
    slices_.gain[slice % kSlices] += gain;
    const float excess = max_of(length_m - length(point - source_.site.position), 0.F) / kExcessUnitM;
    excess_[0] += gain / kSlices * excess;
    excess_[1] += gain / kSlices * square(excess);
  }

  /// Friis' gain at 1 m, times the power that `power_of(field)` says is left of the field sent in a direction.
  template <class PowerOf>
  [[nodiscard]] RF_HD float mean_over_ports(Vec3f direction, PowerOf&& power_of) const {
    float power = 0;
    for (uint32_t port = 0; port < source_.antenna.ports; ++port) power += power_of(source_.emit(direction, port, 1));
    return power / static_cast<float>(source_.antenna.ports) * source_.antenna.peak_gain *
           square(source_.site.wavelength_m / (4 * kPi<float>));
  }

  const Source& source_;
  const Lobe* lobes_;
  Slices slices_{};
  float excess_[2] = {};
  Vec3f departure_{};
};

}  // namespace rfsim
