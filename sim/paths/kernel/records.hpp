#pragma once
// What the passes of the path solver hand to each other. Everything is in the local frame.

#include "rfsim/kernel/interaction.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/roof_profile.hpp"
#include "sim/kernel/scatter.hpp"
#include "sim/paths/kernel/frustum.hpp"

namespace rfsim {

/// The scene at one frequency. What a switched-off mechanism would need is null.
struct PathScene {
  BvhView bvh;
  ExactView exact;
  const Face* faces = nullptr;
  const PlaneRect* surface_windows = nullptr;
  const Slab<double>* slabs = nullptr;
  EdgeView edges;
  RidgeView ridges;
  const Lobe* lobes = nullptr;
  const uint32_t* patch_of = nullptr;
  const uint32_t* patch_surfaces = nullptr;
  const PlaneRect* patch_windows = nullptr;
  MediumView medium;
  double wavenumber = 0;
  double extent_m = 0;  ///< No coordinate of the geometry is larger.
  uint32_t max_depth = 0;
  bool transmission = false;
};

/// A source and a sequence of mirrors. Walls that are crossed are no part of it: they do not move the image.
/// In an array of chains the sources themselves come first.
struct Chain {
  Frustum frustum;
  Vec3d image;
  uint32_t parent;  ///< The chain without its last mirror; kNone for the source itself.
  uint32_t surface;
  uint32_t reflections;
  uint32_t source;
  // As in a Sighting, and only for receivers. The last mirror counts as an interaction, but not in the strength.
  uint32_t interactions;
  float strength;
};

/// An edge or a rough patch that an image of a source lights.
struct Sighting {
  uint32_t chain;    ///< kNone if it turned out to be out of sight.
  uint32_t feature;  ///< See `feature_code`.
  uint16_t source;
  uint8_t reflections;
  uint8_t interactions;  ///< The fewest that any ray had on its way there.
  float strength;        ///< About the largest share of its power that such a ray had kept.
  /// The image: by an edge (along it, angle round it, distance from it); by a patch (u, v, height).
  Vec3f image;
  PlaneRect window;  ///< The part that the frustum reaches; of an edge, along u.
};

enum class Feature : uint32_t { surface, edge, patch };

RF_HD uint32_t feature_code(Feature kind, uint32_t index) {
  return 2 * index + (kind == Feature::patch ? 1 : 0);
}

/// A receiver of the batch in hand.
struct Target {
  Vec3d position;
  /// Whether both it and the transmitter have open sky, so that a roof path can stand for the direct one.
  bool over_roof;
  /// Diffracted paths whose gain, over (wavelength / 4 pi)^2, is surely below this need not be tried.
  float floor;
};

/// A path that may exist. Two arms meet at a receiver, on an edge or on a rough patch.
struct Candidate {
  uint32_t target;
  uint32_t transmitter_chain;
  uint32_t receiver_chain;  ///< kNone: the receiver itself.
  uint32_t feature;         ///< The edge or patch.
  float u, v, area_m2;      ///< The piece of a patch.
  /// A guess of the walls that are left for the way from an edge to the next mirror; kNone if there is no guess.
  uint32_t spare_walls = kNone;
};

enum class PathKind : uint32_t { specular, over_roof, diffracted, scattered };

/// The two field axes of a device, from a path's unit direction away from it.
struct DeviceAxes {
  Vec3d axis[2];

  RF_HD explicit DeviceAxes(Vec3f direction) {
    axis[0] = perpendicular(direction.as<double>());
    axis[1] = cross(direction.as<double>(), axis[0]);
  }
};

struct FoundPath {
  /// [receiver's axis][transmitter's axis]: spreading and losses, but not wavelength / 4 pi or the carrier's phase.
  Complex<float> coupling[2][2];
  double length_m;
  Vec3f departure, arrival;
  uint32_t target;
  PathKind kind;
  uint32_t first_interaction, interaction_count;
};

/// Items from any thread, in any order. The count goes on past the capacity, so that the host can make room.
template <class Item>
struct AppendList {
  Item* items;
  uint64_t* count;
  uint64_t capacity;

  [[nodiscard]] RF_HD uint64_t reserve(uint64_t size) const { return atomic_add(count, size); }
  RF_HD void put(uint64_t index, const Item& item) const {
    if (index < capacity) items[index] = item;
  }
  RF_HD void push(const Item& item) const { put(reserve(1), item); }
};

/// The index of the first of the sorted keys that is not below `key`.
RF_HD uint32_t first_not_below(const uint64_t* keys, uint32_t count, uint64_t key) {
  uint32_t low = 0;
  while (low < count) {
    const uint32_t middle = low + (count - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace rfsim
