#pragma once

#include <optional>
#include <string>

namespace rfsim {

/// GDAL needs nodes, then ways, then relations, each once. Overpass writes them in any order or with the places inside
/// the ways, and JOSM keeps what was deleted. Nothing if the text is fine as it is.
std::optional<std::string> tidied_osm(const std::string& text, const std::string& name);

}  // namespace rfsim
