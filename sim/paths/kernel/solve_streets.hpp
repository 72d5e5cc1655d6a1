#pragma once

#include "sim/paths/kernel/patch_samples.hpp"
#include "sim/paths/kernel/solve.hpp"

namespace rfsim {

/// Finds the paths of last_street.hpp, on links with an end in the open, and those by way of furniture. Items are
/// (receiver, draw).
struct SolveStreetsPass : SolveContext {
  static constexpr int kMaxRegisters = 128;
  /// A wave over the roofs costs as much as this many draws that need none.
  static constexpr uint32_t kDrawsPerRoof = 16;
  /// The most scatterers that a receiver has.
  static constexpr uint32_t kSlots = RoomScatterers::Kernel::kSlots;
  static constexpr uint32_t kCanopySlots = CanopyScatterers::Kernel::kSlots,
                            kOutdoorSlots = kCanopySlots + GroundScatterers::Kernel::kSlots;
  static_assert(kSlots >= kOutdoorSlots);

  uint32_t draws;  ///< For each receiver; a multiple of kDrawsPerRoof.
  uint32_t key;
  bool source_is_covered;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const auto target = static_cast<uint32_t>(item / draws);
    // Those that need a roof path come first, side by side.
    const auto draw = static_cast<uint32_t>(item % draws), roof_draws = draws / kDrawsPerRoof;
    const Target receiver = targets[target];
    const Vec3f from = transmitter_chains[0].image.as<float>(), to = receiver.position.as<float>();
    const bool backwards =
        !receiver.covered && street_is_the_transmitters(scene.ridges.ground, from, source_is_covered, to);
    if (source_in_building && !backwards) return 0;
    const bool inside = backwards ? source_in_building : receiver.in_building,
               over_roofs = backwards || !source_is_covered;
    const Vec3f point = backwards ? from : to;
    const uint32_t own = patch_detail::image_key(key, point);
    const StreetMechanisms& streets = scene.streets;
    const StreetFinder finder{scene.facades, scene.ridges, backwards ? to : from, static_cast<float>(scene.wavenumber),
                              streets.fewest_bends};
    const auto even = [&](uint32_t count) {
      return (static_cast<float>(draw) + unit_float(own)) / static_cast<float>(count);
    };
    const float around = unit_float(scramble(own) + draw * kGoldenStep);
    const float roof_share = 1 / static_cast<float>(roof_draws);
    const bool by_roof = over_roofs && draw < roof_draws;
    StreetPath path;
    // Scatterers go to the last draws, which have least else to do.
    for (uint32_t slot = draws - 1 - draw; slot < kSlots; slot += draws) {
      if (streets.furniture_scatters && !source_in_building) find_by_furniture(target, slot);
      if (!streets.canopy_scatters || !over_roofs) continue;
      if (slot < kCanopySlots && (!inside || streets.canopy_enters) &&
          finder.off_canopy(tracer, point, inside, scatterer_in<CanopyScatterers>(slot, point), path))
        keep(target, path, backwards);
      if (slot >= kCanopySlots && slot < kOutdoorSlots && !inside &&
          finder.off_ground(tracer, point, scatterer_in<GroundScatterers>(slot - kCanopySlots, point), path))
        keep(target, path, backwards);
    }
    if (inside) {
      if (by_roof && streets.enters && finder.enter(tracer, point, even(roof_draws), roof_share, path))
        keep(target, path, backwards);
      return by_roof ? 2 : 0;
    }
    if (by_roof && draw == 0 && streets.mirrors && finder.mirror(tracer, point, path)) keep(target, path, backwards);
    if (by_roof && streets.scatters && finder.scatter(tracer, point, even(roof_draws), around, roof_share, path))
      keep(target, path, backwards);
    const float uniform[4] = {even(draws), around, unit_float(subkey(own, 2 * draw)),
                              unit_float(subkey(own, 2 * draw + 1))};
    if (streets.scatters_twice && finder.scatter_twice(tracer, point, uniform, 1 / static_cast<float>(draws), path))
      keep(target, path, backwards);
    return 2;
  }

 private:
  template <class Scatterers>
  [[nodiscard]] RF_HD Scatterer scatterer_in(uint32_t slot, Vec3f point) const {
    return Scatterers::place(scene.clutter, typename Scatterers::Kernel{Scatterers::kRadiusM}.on_lattice(point, slot),
                             point);
  }

  RF_HD_OUTLINED void find_by_furniture(uint32_t target, uint32_t slot) const {
    const Vec3d receiver = targets[target].position;
    const Scatterer scatterer = RoomScatterers::place(
        scene.clutter, RoomScatterers::Kernel{RoomScatterers::kRadiusM}.on_lattice(receiver.as<float>(), slot));
    if (!(scatterer.weight > 0) || targets[target].in_building) return;
    const Leg from{scatterer.point.as<double>()};
    Allowance in_room{0, 0}, through_walls{scene.streets.walls_before_furniture, 0};
    ArmTrace before, after;
    if (!after.trace(scene, nullptr, kNone, receiver, false, from, in_room) ||
        !before.trace(scene, transmitter_chains, 0, {}, false, from, through_walls))
      return;
    FoundPath path{target, PathKind::scattered, {}};
    path.joints[0].weight = scatterer.weight;
    store_arms(path, before, &after, Interaction::at(scatterer.point, InteractionKind::scattering, kNone));
  }

  RF_HD void keep(uint32_t target, const StreetPath& street, bool backwards) const {
    const RoofPath<float>& roof = street.roof;
    if (!(norm(roof.factor) > 0)) return;
    FoundPath path{target, PathKind::street, {}};
    path.street = {roof.bends, street.way.weight, roof.factor, static_cast<float>(scene.wavenumber), backwards};
    const uint32_t count = roof.bends + street.way.count, first = store(path, count);
    const auto put = [&](uint32_t i, Interaction vertex) {
      vertices.put(first + (backwards ? count - 1 - i : i), vertex);
    };
    for (uint32_t i = 0; i < roof.bends; ++i)
      put(i, Interaction::at(roof.points[i + 1], InteractionKind::over_roof, kNone));
    for (uint32_t i = 0; i < street.way.count; ++i)
      put(roof.bends + i, Interaction::at(street.way.points[i], street.way.kind_at(i), street.way.faces[i]));
  }
};

}  // namespace rfsim
