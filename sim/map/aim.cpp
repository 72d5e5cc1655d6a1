#include "sim/map/aim.hpp"

#include <algorithm>

namespace rfsim {
namespace {

/// Aimed at nothing, so that no ray weighs more than four uniform ones, wherever walls send it.
constexpr double kUniformShare = 0.25;

/// A share of the rays, spread evenly between two values of the direction's z.
struct Spread {
  double low, high, share;
};

/// How much of a circle round the transmitter lies over the map.
double share_over_map(Vec3d center, double radius, const Box<double>& map) {
  constexpr int kSteps = 32;
  const Complex<double> step = phasor(2 * kPi<double> / kSteps);
  Complex<double> spoke{radius, 0};
  int inside = 0;
  for (int i = 0; i < kSteps; ++i, spoke = spoke * step) {
    const double x = center.x + spoke.re, y = center.y + spoke.im;
    inside += x >= map.min.x && x <= map.max.x && y >= map.min.y && y <= map.max.y ? 1 : 0;
  }
  return static_cast<double>(inside) / kSteps;
}

/// One spread for each of a series of rings round the transmitter, with shares that add up to 1.
std::vector<Spread> ring_spreads(Vec3d position, const Box<double>& map) {
  // Each ring's radius is 0.92 of the last, and together they reach in to 1/500 of the farthest.
  constexpr int kRings = 76;
  constexpr double kShrink = 0.92;
  constexpr double kDetour = 1.3;        // Reflected paths are longer than the straight line.
  constexpr double kOffMapShare = 0.05;  // Walls send some rays back from beyond the map.
  constexpr double kTail = 3;            // And a few paths are several times as long.
  const double farthest = kDetour * std::hypot(std::max(position.x - map.min.x, map.max.x - position.x),
                                               std::max(position.y - map.min.y, map.max.y - position.y));
  std::vector<Spread> spreads;
  double total = 0, outer = kTail * farthest;
  for (int ring = 0; ring < kRings; ++ring, outer *= kShrink) {
    const double inner = outer * kShrink;
    const auto z_of = [&](double height, double radius) {
      return (height - position.z) / std::hypot(height - position.z, radius);
    };
    const double over_map = (share_over_map(position, inner, map) + share_over_map(position, inner / kDetour, map)) / 2;
    const double share =
        square(std::min(outer, farthest)) * (over_map + kOffMapShare * square(std::min(farthest / outer, 1.0)));
    spreads.push_back({std::min(z_of(map.min.z, inner), z_of(map.min.z, outer)),
                       std::max(z_of(map.max.z, inner), z_of(map.max.z, outer)), share});
    total += share;
  }
  for (Spread& spread : spreads) spread.share /= total;
  return spreads;
}

/// The values of z at even steps of the spreads' joint distribution.
std::vector<float> quantiles(const std::vector<Spread>& spreads) {
  std::vector<std::pair<double, double>> steps;  // Where the density changes, and by how much.
  for (const Spread& spread : spreads) {
    const double width = std::max(spread.high - spread.low, 1e-5);
    const double low = std::min(spread.low, 1 - width);
    steps.emplace_back(low, spread.share / width);
    steps.emplace_back(low + width, -spread.share / width);
  }
  std::sort(steps.begin(), steps.end());
  std::vector<float> table{-1};
  double z = -1, density = 0, below = 0;
  for (const auto& [next, change] : steps) {
    const double reached = below + density * (next - z);
    while (table.size() < kAimBands && static_cast<double>(table.size()) / kAimBands <= reached) {
      table.push_back(static_cast<float>(z + (static_cast<double>(table.size()) / kAimBands - below) / density));
    }
    below = reached;
    z = next;
    density += change;
  }
  table.resize(kAimBands + 1, 1);
  return table;
}

}  // namespace

std::vector<float> uniform_aim() {
  return quantiles({{-1, 1, 1}});
}

std::vector<float> aim_at_walls(Vec3d position, const Box<double>& map, const Box<double>& geometry) {
  constexpr double kUsualRoofM = 20, kShareOfEach = (1 - kUniformShare) / 3;
  std::vector<Spread> spreads{{-1, 1, kUniformShare}};
  for (const double top : {map.max.z, std::min(map.max.z + kUsualRoofM, geometry.max.z), geometry.max.z}) {
    const Box<double> box{map.min, {map.max.x, map.max.y, std::max(top, map.max.z)}};
    for (const Spread& ring : ring_spreads(position, box))
      spreads.push_back({ring.low, ring.high, ring.share * kShareOfEach});
  }
  return quantiles(spreads);
}

std::vector<float> aim_at_map(Vec3d position, const Box<double>& map) {
  std::vector<Spread> spreads = ring_spreads(position, map);
  for (Spread& spread : spreads) spread.share *= 1 - kUniformShare;
  spreads.push_back({-1, 1, kUniformShare});
  return quantiles(spreads);
}

}  // namespace rfsim
