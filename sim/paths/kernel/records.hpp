#pragma once
// What the passes that find paths hand to each other. Everything is in the local frame.

#include "sim/kernel/last_street.hpp"
#include "sim/kernel/roof_wedges.hpp"
#include "sim/kernel/sorted.hpp"
#include "sim/paths/kernel/found.hpp"
#include "sim/paths/kernel/frustum.hpp"

namespace rfsim {

/// The geometry that paths are found in. What a switched-off mechanism would need is null.
struct PathScene {
  BvhView bvh;
  ExactView exact;
  const PlaneRect* surface_apertures = nullptr;
  EdgeView edges;
  RidgeView ridges;
  const uint32_t* patch_of = nullptr;
  const uint32_t* patch_surfaces = nullptr;
  const PlaneRect* patch_apertures = nullptr;
  double wavenumber = 0;  ///< Decides which edges and ridges matter.
  double extent_m = 0;    ///< No coordinate of the geometry is larger.
  uint32_t max_depth = 0;
  bool transmission = false;
  bool walls_are_free = false;
  WedgeView wedges;
  bool has_facades = false;
  FacadeView facades;
  StreetMechanisms streets;
  ClutterView clutter;  ///< For where its scatterers are.
  BodyView bodies;
};

/// A source and a sequence of mirrors. Walls that are crossed are no part of it: they do not move the image.
/// In an array of chains the sources themselves come first. One of a transmitter's may have an edge in place of one
/// mirror, and then serves only to reach a second edge.
struct Chain {
  Frustum frustum;
  Vec3d image;
  uint32_t parent = kNone;   ///< The chain without its last mirror; kNone for the source itself.
  uint32_t surface = kNone;  ///< Of its last mirror.
  uint32_t reflections = 0;
  uint32_t source = 0;
  // As in a Sighting, and only for receivers and beyond the depth. The last mirror counts as an interaction, but not in
  // the strength.
  uint32_t interactions = 0;
  float strength = 1;
  bool is_late = false;  ///< See Discovery.
  uint32_t edge = kNone;
  uint32_t mirrors_after_edge = 0;
};

/// More would seldom be found.
inline constexpr uint32_t kMostMirrorsBetween = 3;

enum class FeatureKind : uint32_t { surface, edge, patch };

/// An edge or a rough patch, in one number: twice its index, and one more for a patch.
struct FeatureId {
  uint32_t code;

  RF_HD static FeatureId of(FeatureKind kind, uint32_t index) {
    return {2 * index + (kind == FeatureKind::patch ? 1 : 0)};
  }
  [[nodiscard]] RF_HD bool is_edge() const { return code % 2 == 0; }
  [[nodiscard]] RF_HD uint32_t index() const { return code / 2; }
};

struct EdgeSight {
  PointByEdge image;
  float begin_m, end_m;  ///< The stretch of the edge that the image's frustum reaches.
};

/// An image this near to a patch's plane lights none of it.
inline constexpr float kInPlaneM = 1e-6F;

struct PatchSight {
  Vec3f image;         ///< In the patch's PlaneFrame, where z is the height above it.
  PlaneRect aperture;  ///< The part of the patch that the image's frustum reaches.
};

/// Whether the wave that lights an edge comes from another, and how.
enum class Relay : uint8_t { none, along_face, through_air };

/// An edge or a rough patch that an image of a source lights.
struct Sighting {
  uint32_t chain = kNone;  ///< kNone if it turned out to be out of sight.
  FeatureId feature{};
  uint16_t source = 0;
  uint8_t reflections = 0;
  Relay relay = Relay::none;
  uint8_t interactions = 0;  ///< The fewest that any ray had on its way there.
  float strength = 1;        ///< About the largest share of its power that such a ray had kept.
  union {                    // By `feature.is_edge()`.
    EdgeSight edge;
    PatchSight patch{};
  };

  /// Such are few, and are tried with every receiver.
  [[nodiscard]] RF_HD bool is_direct() const { return reflections == 0 && relay != Relay::through_air; }
};

/// A receiver of the batch in hand.
struct Target {
  Vec3d position;
  /// Whether both it and the transmitter have open sky, so that a roof path can stand for the direct one.
  bool over_roof;
  /// Diffracted paths whose gain, over (wavelength / 4 pi)^2, is surely below this need not be tried.
  float floor;
  bool in_building = false;  ///< One with facades.
  bool covered = false;
};

/// A point of a rough patch, in its PlaneFrame, and the area that it stands for.
struct PatchSample {
  float u, v, area_m2;
};

/// A path that may exist. Two arms meet at a receiver, on an edge or on a rough patch.
struct Candidate {
  uint32_t target;
  uint32_t transmitter_chain;
  uint32_t receiver_chain = kNone;  ///< kNone: the receiver itself.
  uint32_t feature = kNone;  ///< The index of the edge, patch or body, whichever the pass solves; else the last mirror.
  /// A guess of the walls that are left for the way from an edge to the next mirror; kNone if there is no guess.
  uint32_t spare_walls = kNone;
  PatchSample sample{};
};

/// Items from any thread, in any order. The count goes on past the capacity, so that the host can make room.
template <class Item>
struct AppendList {
  Item* items;
  uint64_t* count;
  uint64_t capacity;

  [[nodiscard]] RF_HD uint64_t reserve(uint64_t size) const { return atomic_add(count, size); }
  /// The same for fewer than 32 items.
  [[nodiscard]] RF_HD uint64_t reserve_few(uint32_t size) const { return atomic_add_few(count, size); }
  RF_HD void put(uint64_t index, const Item& item) const {
    if (index < capacity) items[index] = item;
  }
  RF_HD void push(const Item& item) const { put(reserve(1), item); }
};

}  // namespace rfsim
