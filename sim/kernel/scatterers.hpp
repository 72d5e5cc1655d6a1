#pragma once
// Where clutter scatters from. A point gets a share of the waves at the scatterers that it sees, each weighted by a
// kernel that stands for spreading and for scattering again and again. Paths take scatterers from a lattice that is
// fixed in the scene, so that they stay where they are as a device moves. Maps draw them from the kernel.

#include "sim/kernel/clutter.hpp"
#include "sim/kernel/field.hpp"
#include "sim/kernel/random.hpp"

namespace rfsim {

struct Scatterer {
  Vec3f point;
  float weight;  ///< 0 if there is none.
};

/// The kernel (1 - r^2 / R^2)^2 round a point, in a plane or in space, with an integral of 1.
template <int Dimensions, uint32_t CellsPerRadius>
struct ScatterKernel {
  /// Of a lattice's cells.
  static constexpr uint32_t kSide = 2 * CellsPerRadius + 1;
  static constexpr uint32_t kSlots = kSide * kSide * (Dimensions == 2 ? 1 : kSide);

  float radius_m;

  /// One of the kSlots cells round the centre has one scatterer, somewhere in it.
  [[nodiscard]] RF_HD Scatterer on_lattice(Vec3f centre, uint32_t slot) const {
    const float pitch_m = radius_m / CellsPerRadius;
    const auto cell_of = [&](float own, uint32_t step) {
      return static_cast<int32_t>(std::floor(own / pitch_m)) + static_cast<int32_t>(step % kSide - CellsPerRadius);
    };
    const int32_t cell[3] = {cell_of(centre.x, slot), cell_of(centre.y, slot / kSide),
                             Dimensions == 2 ? 0 : cell_of(centre.z, slot / kSide / kSide)};
    uint32_t key = 0;
    for (const int32_t index : cell) key = subkey(key, static_cast<uint32_t>(index));
    const auto along = [&](uint32_t axis) {
      return (static_cast<float>(cell[axis]) + unit_float(subkey(key, axis))) * pitch_m;
    };
    const Vec3f point{along(0), along(1), Dimensions == 2 ? centre.z : along(2)}, offset = point - centre;
    constexpr float kPeak = Dimensions == 2
                                ? 3 / kPi<float> / (CellsPerRadius * CellsPerRadius)
                                : 105 / (32 * kPi<float>) / (CellsPerRadius * CellsPerRadius * CellsPerRadius);
    return {point, kPeak * square(max_of(1 - dot(offset, offset) / square(radius_m), 0.F))};
  }

  /// From three uniform numbers. `share` is one over the number of draws.
  [[nodiscard]] RF_HD Scatterer drawn(Vec3f centre, float outwards, float around, float upwards, float share) const {
    const Complex<float> level = phasor(2 * kPi<float> * around);
    // Even in radius, since near scatterers are the likeliest to be seen, and weighted for the ring or the shell.
    if (Dimensions == 2)
      return {centre + Vec3f{level.re, level.im, 0} * (radius_m * outwards),
              share * 6 * outwards * square(1 - square(outwards))};
    const float z = 2 * upwards - 1, across = std::sqrt(1 - square(z));
    return {centre + Vec3f{level.re * across, level.im * across, z} * (radius_m * outwards),
            share * (105.F / 8) * square(outwards * (1 - square(outwards)))};
  }
};

/// Outdoors: what stands out of the clutter, such as the tallest trees, lamps, chimneys and aerials.
struct CanopyScatterers {
  using Kernel = ScatterKernel<2, 8>;
  static constexpr float kRadiusM = 140;

  /// Raises one of the kernel's to its height, for a point that it is to serve.
  RF_HD static Scatterer place(const ClutterView& clutter, Scatterer in_plan, Vec3f point) {
    const ClutterCell cell = clutter.cell_at(in_plan.point);
    const float z = cell.top_z() + ClutterView::kAboveTopM;
    // A point above the clutter is not amid its scattered waves.
    const float immersion = clamp_to((z - point.z) / ClutterView::kAboveTopM, 0.F, 1.F);
    return {{in_plan.point.x, in_plan.point.y, z}, in_plan.weight * cell.share() * immersion};
  }
};

/// Amid the clutter: vehicles, people and hedges, which scatter a part of what the straight wave loses on its last
/// metres.
struct GroundScatterers {
  using Kernel = ScatterKernel<2, 3>;
  static constexpr float kRadiusM = 15, kHeightM = 2;

  RF_HD static Scatterer place(const ClutterView& clutter, Scatterer in_plan, Vec3f point) {
    const ClutterCell cell = clutter.cell_at(in_plan.point);
    const Vec3f placed{in_plan.point.x, in_plan.point.y, cell.base_z + kHeightM};
    const float immersion = clamp_to((cell.top_z() - point.z) / ClutterView::kAboveTopM, 0.F, 1.F);
    return {placed, clutter.is_amid(placed) ? in_plan.weight * cell.share() * immersion : 0};
  }
};

/// Indoors: furniture, which keeps the room ringing.
struct RoomScatterers {
  static constexpr uint32_t kCellsPerRadius = 3;
  using Kernel = ScatterKernel<3, kCellsPerRadius>;
  static constexpr float kRadiusM = 1.25F;
  /// The time constant of the ringing, 13 ns, as a length.
  static constexpr float kDecayM = 3.9F;
  /// Nothing stands closer to an antenna than this.
  static constexpr float kNearestM = 0.5F;

  RF_HD static Scatterer place(const ClutterView& clutter, Scatterer in_space) {
    const ClutterCell cell = clutter.cell_at(in_space.point);
    const bool is_in_room = cell.kind == ClutterKind::room && in_space.point.z < cell.top_z();
    return {in_space.point, is_in_room ? in_space.weight * detour_at(in_space.point).weight : 0};
  }

  /// A wave travels further before it leaves a scatterer, so that its power decays as in a reverberant room.
  struct Detour {
    float length_m, weight;
  };

  /// Neighbours on the lattice get evenly spread lengths. Long ones come more often than they count, to fill the tail.
  RF_HD static Detour detour_at(Vec3f scatterer) {
    const Vec3f place = scatterer * (kCellsPerRadius / kRadiusM);
    const auto term = [](float along, uint32_t step) {
      return static_cast<uint32_t>(static_cast<int32_t>(std::floor(along))) * step;
    };
    // 2^32 over the powers of the root of x^4 = x + 1, which does for three axes what the golden ratio does for one.
    const float left =
        1 - unit_float(term(place.x, 0xD1B54A32U) + term(place.y, 0xABC98388U) + term(place.z, 0x8CB92BA7U));
    return {-2 * kDecayM * std::log(left), 2 * left};
  }
};

/// The field that leaves a scatterer, with the power that came. 3GPP TR 38.901 Table 7.5-6 has cross-polarisation
/// ratios of 7 to 11 dB; this is 8.
template <class Real>
RF_HD Field<Real> scattered_by_clutter(const Field<Real>& field, Vec3<Real> incoming, Vec3<Real> outgoing) {
  const Real kept = 0.9290F;
  const Complex<Real> crossed{0, 0.3701F};
  const Vec3<Real> up{0, 0, 1};
  const PolarizedPair<Real> parts = split_field(field, te_axis(incoming, up), incoming);
  return join_field<Real>({parts.te * kept + parts.tm * crossed, parts.tm * kept + parts.te * crossed},
                          te_axis(outgoing, up), outgoing);
}

}  // namespace rfsim
