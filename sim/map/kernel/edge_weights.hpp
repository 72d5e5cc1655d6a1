#pragma once

#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/kernel/surface.hpp"

namespace rfsim {

/// Lists every edge as lit directly, in the first places, and gives each lit edge a sampling weight from a few trial
/// points. One that no trial reaches keeps a small weight, so that a sliver of light is not lost.
struct EdgeWeightPass {
  Walls walls;
  EdgeScene scene;
  MapSurface surface;
  const Source* source = nullptr;
  LitEdge* lit_edges = nullptr;
  uint64_t* weights = nullptr;
  bool lists_direct = true;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    weights[item] = 0;
    if (lists_direct && item < scene.edges.count) {
      lit_edges[item] = {static_cast<uint32_t>(item), 0, 0, 0, 0, source->site.position};
      if (is_out_of_reach(scene.edges.edges[item]) || !scene.faces(static_cast<uint32_t>(item), source->site.position))
        return 0;
    }
    const LitEdge lit = lit_edges[item];
    if (lit.edge == kNone) return 0;

    const uint32_t depth = lit.interactions(), trials = depth == 0 ? 8 : 3;
    const uint32_t key = subkey(source->site.key, static_cast<uint32_t>(item));
    uint32_t segments = 0;
    float amplitude = kUnseenAmplitude / static_cast<float>(1U << min_of(lit.relay == kNone ? depth : depth + 4, 8U));
    EdgeArrival arrival;
    arrival.point = point_on(scene.edges.edges[lit.edge], 0.5F);
    arrival.distance_m = length(arrival.point - lit.image);
    // The last trial, beside the scout's landing, finds a narrow beam.
    for (uint32_t trial = 0; trial < trials; ++trial) {
      const bool at_foot = depth > 0 && trial + 1 == trials;
      const float fraction =
          at_foot ? (static_cast<float>(lit.foot) + 16) / (UINT16_MAX + 32)
                  : (static_cast<float>(trial) + unit_float(key)) / static_cast<float>(depth > 0 ? trials - 1 : trials);
      if (!scene.illuminate(tracer, walls, *source, lit, fraction, key, arrival, segments)) continue;
      amplitude += std::sqrt(arrival.field.power() * share_past_relay(lit, fraction)) / static_cast<float>(trials);
    }
    // Shadows need the same accuracy in decibels as lit streets, so weights follow power only loosely.
    const float importance = static_cast<float>(scene.edges.edges[lit.edge].length) * amplitude *
                             std::sqrt(inverse_sqrt(max_of(arrival.distance_m, 1.F))) * nearness_to_map(arrival.point) *
                             source->site.attention(arrival.point);
    weights[item] = 1 + static_cast<uint64_t>(importance * 0x1p24F);
    return segments;
  }

 private:
  /// What an edge that no trial point reaches counts as, beside 1 for one in full light; halved for each wall before
  /// it.
  static constexpr float kUnseenAmplitude = 0.004F;

  [[nodiscard]] RF_HD float share_past_relay(const LitEdge& lit, float fraction) const {
    constexpr float kTypicalOfMost = 0.1F;
    if (lit.relay == kNone) return 1;
    const Edge& relay = scene.edges.edges[lit.relay];
    PointByEdge from, to;
    locate_by_edge(relay, lit.image.as<double>(), from);
    locate_by_edge(
        relay, RelayWay::unfolded(walls.faces, lit, point_on(scene.edges.edges[lit.edge], fraction)).as<double>(), to);
    return kTypicalOfMost *
           most_diffracted_share(from, to, static_cast<float>(relay.exterior), source->site.wavenumber());
  }

  /// A site with a focus has a window of a larger map, and must not pay for every edge of a city.
  [[nodiscard]] RF_HD bool is_out_of_reach(const Edge& edge) const {
    const float margin = static_cast<float>(edge.length) + source->site.focus_m;
    return source->site.focus_m > 0 && squared_distance_to_map(edge.start.as<float>()) > square(margin);
  }

  [[nodiscard]] RF_HD float squared_distance_to_map(Vec3f point) const {
    const float width = static_cast<float>(surface.columns) * surface.cell_m;
    const float depth = static_cast<float>(surface.rows) * surface.cell_m;
    const float x = max_of(std::abs(point.x - surface.corner_x - width / 2) - width / 2, 0.F);
    const float y = max_of(std::abs(point.y - surface.corner_y - depth / 2) - depth / 2, 0.F);
    return square(x) + square(y);
  }

  [[nodiscard]] RF_HD float nearness_to_map(Vec3f point) const {
    constexpr float kHalvedAtM = 50;  // About a block: edges farther from the map are mostly hidden from it.
    return 1 / (1 + squared_distance_to_map(point) / square(kHalvedAtM));
  }
};

}  // namespace rfsim
