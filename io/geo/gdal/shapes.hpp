#pragma once

#include "io/geo/gdal/module.hpp"

namespace rfsim {

/// A feature whose areas are still in GDAL's form.
struct ShapedFeature {
  Feature feature;
  GdalGeometry area;  ///< A valid multipolygon, or null.
};

/// Sets the lines of `shaped` and its area, repaired if need be, and counts repairs and losses in `counts`.
void take_geometry(OGRGeometryH geometry, ShapedFeature& shaped, FeatureSet& counts);

/// OSM and Overture draw a building with parts twice: as its outline, and as the parts. This keeps of each outline only
/// what its parts leave to it, at a height that fits them, and gives them its material.
void yield_outlines_to_parts(std::vector<ShapedFeature>& features,
                             const std::function<TaggedHeights(const Feature&)>& heights);

/// The polygons of any geometry as one multipolygon; null if it has no area. Its lines go to `lines`, if that is set.
GdalGeometry areas_of(OGRGeometryH geometry, std::vector<Polyline>* lines = nullptr);

/// The polygons and triangles of a geometry in 3D; none if it has no z.
std::vector<Polygon> faces_of(OGRGeometryH geometry);
bool has_upright_face(const std::vector<Polygon>& faces);

std::vector<Polygon> polygons_of(OGRGeometryH multipolygon);

}  // namespace rfsim
