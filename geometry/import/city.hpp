#pragma once

#include <cstdint>

#include "geometry/import/model.hpp"

namespace rfsim {

/// A generated city: a grid of blocks centred on the origin, on its own ground at z = 0.
struct CitySettings {
  uint32_t blocks_x = 8, blocks_y = 8;
  uint64_t seed = 1;
  double block_m = 80;   ///< Side of a block, between streets.
  double street_m = 20;  ///< Width of a street.
  double height_m = 22;  ///< Typical height of a building.
  /// If not 0, the city has this many triangles, within a few percent. Its plan and extent stay: buildings become
  /// simpler, or gain recessed windows.
  uint64_t triangles = 0;
};

/// The triangles of an average block without windows.
inline constexpr uint64_t kTrianglesPerBlock = 120;

/// A city of ordinary detail with as many blocks as it takes to reach a number of triangles.
CitySettings city_of_size(uint64_t triangles, uint64_t seed);

/// Streets run along x = 0 and y = 0 whatever the number of blocks, so the origin is outdoors at every height.
/// The parts are named after ITU materials.
Model generate_city(const CitySettings& settings);

}  // namespace rfsim
