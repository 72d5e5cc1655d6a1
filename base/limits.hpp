#pragma once
// The largest input rfsim takes. docs/scene.md lists these for users.

#include <cstddef>
#include <cstdint>

namespace rfsim::limits {

inline constexpr uint64_t kGeometryFileBytes = uint64_t{4} << 30;
inline constexpr uint64_t kCityGmlFileBytes = uint64_t{2} << 30;
inline constexpr uint64_t kTableFileBytes = uint64_t{512} << 20;
inline constexpr uint64_t kXmlFileBytes = uint64_t{256} << 20;
inline constexpr uint64_t kYamlFileBytes = uint64_t{32} << 20;
inline constexpr uint64_t kPatternFileBytes = uint64_t{32} << 20;

inline constexpr size_t kNesting = 64;           ///< Of YAML and JSON.
inline constexpr size_t kAliasValues = 200'000;  ///< Values that YAML aliases expand to, in all.
inline constexpr size_t kAliasBytes = 32'000'000;
inline constexpr size_t kXmlIncludeDepth = 16;
inline constexpr size_t kXmlIncludes = 1000;
inline constexpr size_t kXmlShapes = 1'000'000;

inline constexpr uint64_t kTriangles = 100'000'000;
inline constexpr size_t kPolygonCorners = 50'000;
inline constexpr size_t kMaterials = 10'000;
inline constexpr size_t kLayers = 16;  ///< Of one material.
inline constexpr size_t kObjects = 4096;
inline constexpr double kCoordinateM = 1e8;
inline constexpr uint64_t kTerrainPosts = 25'000'000;

inline constexpr uint64_t kMapCells = 400'000'000;
inline constexpr uint64_t kMapValues = 4'000'000'000;  ///< Cells times transmitters.
inline constexpr size_t kTransmitters = 10'000;
inline constexpr size_t kReceivers = 5'000'000;
inline constexpr size_t kProfiledLinks = 200;
inline constexpr size_t kArrayElements = 4096;
inline constexpr size_t kTableColumns = 2000;

}  // namespace rfsim::limits
