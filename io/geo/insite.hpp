#pragma once

#include "io/geo/city_model.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// A .city or .ter file of Remcom's Wireless InSite. Each structure is an object, and each material a part.
struct InSiteFile {
  CityModel city;
  bool is_terrain = false;
  bool follows_terrain = false;        ///< Its z counts from the ground, and not from the sea.
  std::optional<GeoOrigin> reference;  ///< The place of its x = 0, y = 0.
};

InSiteFile parse_insite(const std::string& text, const std::string& name);

}  // namespace rfsim
