#pragma once
// Launched rays only discover which sequences of mirrors, and which edges and rough patches, to solve.

#include "sim/kernel/bounce.hpp"
#include "sim/kernel/cone_sampling.hpp"
#include "sim/kernel/direction_sample.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/paths/kernel/discovery_keys.hpp"

namespace rfsim {

/// Most rays look for everything. A few more of a transmitter's are aimed at each edge, however small it looks; or
/// leave an edge to look for a second one; or follow mirrors beyond the depth.
enum class Search : uint8_t { general, each_edge, second_edges, deep };

/// One item is one ray; every source sends the same lattices. The rounds go side by side, so that a warp's rays are
/// closer than those of one round.
struct DiscoverPass {
  static constexpr int kMaxRegisters = 64;

  Walls walls;
  const Slab<float>* slabs;
  const uint32_t* surface_of;
  EdgeView edges;
  /// For rays from receivers: by edge, the fewest interactions of the transmitter's reflected rays to it, or 255.
  const uint8_t* edge_depths;
  const uint32_t* rough_patch_of;  ///< Null without scattering.
  const Vec3d* sources;
  const uint8_t* in_building;         ///< By source.
  const Lattice* lattices = nullptr;  ///< By round, all of one size.
  uint32_t rounds = 1;
  bool from_receivers;
  Search search = Search::general;
  bool is_retry = false;  ///< Its segments have been counted.
  RepeatFilter filter;
  AppendList<uint64_t> keys{};
  uint64_t* values = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    LatticePoint sample;
    const Lattice lattice = lattices[item % rounds];
    const uint64_t place = item / rounds;
    if (!lattice.point(static_cast<uint32_t>(place % lattice.padded_count()), sample)) return 0;
    Discovery way{};
    way.source = static_cast<uint32_t>(place / lattice.padded_count());
    Ray ray{sources[way.source].as<float>(), sample_direction(sample.u, sample.v).direction, kFar};
    if (search == Search::each_edge) ray.direction = normalized(beside_edge(place % edges.count, sample) - ray.origin);
    uint64_t chain = discovery_key::of_source(way.source);
    float power = 1;
    uint32_t segments = 0;
    Side side = in_building[way.source] != 0 ? Side::leaving : Side::outside;
    // What lies behind many walls is mostly on straight paths, which need no ray. So only a few go on.
    constexpr uint32_t kRaysPerDeepRay = 8;
    const bool goes_on =
        walls.are_free && !from_receivers && search == Search::general && scramble(sample.key) % kRaysPerDeepRay == 0;
    if (search == Search::deep) return side == Side::outside ? follow_mirrors(tracer, ray, sample.key) : 0;
    float walls_db = 0;
    uint32_t steps_to_edge = kNone;
    while (walls.may_be_hit(ray.origin, ray.direction)) {
      const Hit hit = tracer.closest(ray);
      ++segments;
      if (!hit.found()) break;
      const Wall<float> wall = wall_of(walls.faces, slabs, hit.triangle);
      const bool outside = side == Side::outside;
      const bool has_left_edge = steps_to_edge != kNone;
      if (outside && way.interactions < walls.max_depth)
        record_sightings(chain, way, hit.triangle, wall.slab.scattering > 0 && !has_left_edge, !has_left_edge);
      // A round body is no mirror, and what lies behind it is only weakened.
      if (const Body* round = walls.bodies.round_at(hit.triangle);
          round != nullptr && !round->holds(sources[way.source])) {
        ray.origin =
            point_behind_wall(ray.origin, hit.distance, incidence_of(ray.direction, wall.normal), walls.tolerance);
        continue;
      }
      if (search == Search::second_edges && !has_left_edge && outside && way.interactions + 1U < walls.max_depth &&
          subkey(~sample.key, way.interactions) % 4 != 0) {
        const uint32_t edge = leave_edge(edges, walls.tolerance, hit, scramble(sample.key), ray);
        if (edge == kNone) break;
        record_chain(chain, way, edge | Discovery::kEdgeStep, scramble(~sample.key) % 4 != 0);
        chain = discovery_key::extended(chain, FeatureKind::surface, edge | Discovery::kEdgeStep);
        steps_to_edge = ++way.reflections;
        ++way.interactions;
        continue;
      }
      const uint32_t surface = surface_of[hit.triangle];
      // A receiver's chain has to leave room for an edge or a patch.
      const bool last = way.interactions + 1U >= walls.max_depth;
      if (last && has_left_edge) break;
      const bool reflects =
          walls.reflection && outside && !(has_left_edge && way.reflections == steps_to_edge + kMostMirrorsBetween);
      if (reflects && !(last && from_receivers)) record_chain(chain, way, surface, scramble(~sample.key) % 4 != 0);
      if (last && (!goes_on || walls_db > kMostWallsDb || way.interactions + 1U == kMaxDepth)) break;
      // Nothing is found inside a building, so no ray enters one.
      const Exits exits{reflects && way.reflections + 1U < walls.max_depth,
                        walls.transmission && may_go_through(wall, outside ? Side::entered : side)};

      if (way.interactions + 1U >= kChoicesPerRoulette)
        sample.roulette = unit_float(subkey(sample.key, way.interactions));
      const Branch branch = turn(hit, wall, exits, sample.roulette, ray, power);
      if (branch == Branch::none) break;
      if (branch == Branch::reflection) {
        chain = discovery_key::extended(chain, FeatureKind::surface, surface);
        ++way.reflections;
      } else {
        side = side_behind(wall, side);
        if (goes_on) walls_db += head_on_loss_db(wall.slab);
      }
      ++way.interactions;
      way.halvings = max_of(-1 - binary_exponent(power), 0);
    }
    return is_retry ? 0 : segments;
  }

 private:
  RF_HD void record(uint64_t chain, FeatureKind kind, Discovery way, uint32_t index) const {
    way.index = index;
    const uint64_t slot = keys.reserve(1);
    if (slot >= keys.capacity) return;
    keys.items[slot] = discovery_key::extended(chain, kind, index);
    values[slot] = bits_as<uint64_t>(way);
  }

  RF_HD void record_chain(uint64_t chain, Discovery way, uint32_t surface, bool is_late) const {
    way.is_late = is_late;
    if (!from_receivers && way.reflections < walls.max_depth) way.interactions = way.halvings = 0;
    if (filter.is_new(discovery_key::extended(chain, FeatureKind::surface, surface), way.rank() << 1 | way.is_late))
      record(chain, FeatureKind::surface, way, surface);
  }

  /// Whoever sees an edge sees one of its faces, so no ray has to graze it.
  RF_HD void record_sightings(uint64_t chain, const Discovery& way, uint32_t triangle, bool rough,
                              bool may_relay) const {
    if (edges.count > 0) {
      const uint32_t patch = edges.patch_of[triangle];
      if (filter.is_new(discovery_key::extended(chain, FeatureKind::edge, patch), way.rank())) {
        for (uint32_t i = edges.patch_start[patch]; i < edges.patch_start[patch + 1]; ++i) {
          const uint32_t edge = edges.patch_edges[i];
          if (!from_receivers || uint32_t{edge_depths[edge]} + way.interactions < walls.max_depth)
            record(chain, FeatureKind::edge, way, edge);
          if (may_relay && !from_receivers && way.interactions < 2 && way.interactions + 1U < walls.max_depth)
            record_relays_along_faces(chain, way, edge);
        }
      }
    }
    if (rough && rough_patch_of != nullptr) {
      const uint32_t patch = rough_patch_of[triangle];
      if (filter.is_new(discovery_key::extended(chain, FeatureKind::patch, patch), way.rank()))
        record(chain, FeatureKind::patch, way, patch);
    }
  }

  /// The way round a body leads from an edge to another of the same face, which no ray could find.
  RF_HD void record_relays_along_faces(uint64_t chain, Discovery way, uint32_t first) const {
    constexpr uint32_t kMostEdges = 64;  // Of a face. The pairs grow with the square.
    const Edge& edge = edges.edges[first];
    const uint32_t step = first | Discovery::kEdgeStep;
    const uint64_t relay = discovery_key::extended(chain, FeatureKind::surface, step);
    if (edge.is_sheet()) return;
    record_chain(chain, way, step, false);
    ++way.reflections;
    ++way.interactions;
    for (const uint32_t patch : edge.patch) {
      const uint32_t begin = edges.patch_start[patch], end = edges.patch_start[patch + 1];
      if (end - begin > kMostEdges ||
          !filter.is_new(discovery_key::extended(relay, FeatureKind::edge, patch), way.rank()))
        continue;
      for (uint32_t i = begin; i < end; ++i) record(relay, FeatureKind::edge, way, edges.patch_edges[i]);
    }
  }

  /// On one of its faces.
  [[nodiscard]] RF_HD Vec3f beside_edge(uint64_t index, const LatticePoint& sample) const {
    const Edge& edge = edges.edges[index];
    const Complex<float> inwards = phasor(sample.key % 2 == 0 ? 0 : static_cast<float>(edge.exterior) * kPi<float>);
    return edge.point_at(edge.length * (0.25 + unit_float(scramble(sample.key)) / 2)).as<float>() +
           (edge.tangent.as<float>() * inwards.re + edge.normal.as<float>() * inwards.im) *
               static_cast<float>(kOneWallM);
  }

  /// Moves a ray to an edge of the patch that it hit, and sends it off on the Keller cone. kNone if it cannot.
  RF_HD static uint32_t leave_edge(const EdgeView& edges, float tolerance, Hit hit, uint32_t key, Ray& ray) {
    const uint32_t patch = edges.patch_of[hit.triangle], first = edges.patch_start[patch];
    const uint32_t count = edges.patch_start[patch + 1] - first;
    if (count == 0) return kNone;
    const uint32_t index = edges.patch_edges[first + key % count];
    const Edge& edge = edges.edges[index];
    const auto line = Line<float>::of(edge);
    const float foot = dot(ray.origin + ray.direction * hit.distance - line.start, line.direction);
    const Vec3f point = line.at(clamp_to(foot, 0.F, static_cast<float>(edge.length)));
    ConeRay cone;
    if (!cone.draw(wedge_shape<float>(edge), normalized(point - ray.origin), unit_float(subkey(key, 0)))) return kNone;
    ray = {point + clear_of(edge, tolerance), cone.direction, kFar};
    return index;
  }

  /// The strongest rays go furthest, and only some go on to the weakest that a map follows.
  template <class Tracer>
  RF_HD uint32_t follow_mirrors(const Tracer& tracer, Ray ray, uint32_t key) const {
    const float least = kLeastStamina / 10 * power_of_two(static_cast<int>(scramble(key) % 16));
    uint64_t chain = discovery_key::of_source(0);
    Discovery way{};
    uint32_t segments = 0;
    for (float stamina = 1, power = 1; stamina > least && segments < kMostMirrors;) {
      const Hit hit = tracer.closest(ray);
      way.interactions = way.reflections = segments++;
      if (!hit.found()) break;
      way.halvings = max_of(-1 - binary_exponent(power), 0);
      record_chain(chain, way, surface_of[hit.triangle], scramble(~key) % 4 != 0);
      chain = discovery_key::extended(chain, FeatureKind::surface, surface_of[hit.triangle]);
      const Wall<float> wall = wall_of(walls.faces, slabs, hit.triangle);
      const Incidence<float> at = incidence_of(ray.direction, wall.normal);
      const WallExit<float> exit = WallMeeting<float>(at, wall.slab).reflection();
      power *= exit.most_power() * exit.share;
      stamina = stamina_after(stamina, wall, at.cosine, exit.most_power() * exit.share);
      ray = {departure_point(ray.origin, hit.distance, at, walls.tolerance, false), at.mirror, kFar};
    }
    return is_retry ? 0 : segments;
  }

  /// Weak paths are wanted as much as strong ones, so the chances do not follow the powers. Only a reflection makes a
  /// new chain, so it gets twice the rays.
  RF_HD Branch turn(Hit hit, const Wall<float>& wall, Exits exits, float& roulette, Ray& ray, float& power) const {
    const Incidence<float> at = incidence_of(ray.direction, wall.normal);
    const WallMeeting<float> meeting(at, wall.slab);
    const float reflected = meeting.reflection().most_power(), transmitted = meeting.transmission().most_power();
    float chance = 0;
    const Branch branch = spin_roulette(exits.reflection && reflected > 0 ? 2.F : 0.F,
                                        exits.transmission && transmitted > 0 ? 1.F : 0.F, 0, roulette, chance);
    const bool through = branch == Branch::transmission;
    power *= through ? transmitted : reflected;
    ray.origin = departure_point(ray.origin, hit.distance, at, walls.tolerance, through);
    if (!through) ray.direction = at.mirror;
    return branch;
  }
};

}  // namespace rfsim
