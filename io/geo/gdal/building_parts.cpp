// Simple 3D Buildings, of the OSM wiki, and the building parts of Overture's schema.
#include <algorithm>

#include "io/geo/gdal/shapes.hpp"

namespace rfsim {
namespace {

using HeightsOfTags = std::function<TaggedHeights(const Feature&)>;

double area_of(const GdalGeometry& geometry) {
  return geometry ? OGR_G_Area(geometry.get()) : 0;
}

GdalGeometry without(const GdalGeometry& area, const GdalGeometry& other) {
  return area ? areas_of(GdalGeometry(OGR_G_Difference(area.get(), other.get())).get()) : nullptr;
}

struct BoxedPart {
  OGREnvelope box;
  ShapedFeature* part;
};

OGREnvelope envelope_of(const ShapedFeature& shaped) {
  OGREnvelope box;
  OGR_G_GetEnvelope(shaped.area.get(), &box);
  return box;
}

void inherit(Feature& part, const Feature& outline, const HeightsOfTags& heights) {
  const TaggedHeights own = heights(part);
  const bool takes_height = !own.top && heights(outline).top.value_or(0) > own.base;
  for (const char* name : {"building:material", "facade_material", "height", "building:levels", "num_floors"}) {
    if (outline.tags.contains(name) && (takes_height || std::string_view(name).ends_with("material")))
      part.tags.emplace(name, outline.tags.at(name));
  }
}

/// The height of an outline is that of its highest part, so it says little about what the parts leave out.
void lower_the_rest(Feature& outline, const std::vector<ShapedFeature*>& parts, const HeightsOfTags& heights) {
  constexpr double kSameHeightM = 1, kTowerM = 25;
  const double own = heights(outline).top.value_or(0);
  double tallest = 0, lowest_base = kFar, widest_area = 0, widest_top = 0;
  for (const ShapedFeature* part : parts) {
    const TaggedHeights of_part = heights(part->feature);
    const double top = of_part.top.value_or(0), area = area_of(part->area);
    tallest = std::max(tallest, top);
    if (of_part.base > 0) lowest_base = std::min(lowest_base, of_part.base);
    if (of_part.base > 0 || top == 0 || top > own - kSameHeightM || area <= widest_area) continue;
    widest_area = area;
    widest_top = top;
  }
  outline.tags.erase("roof:shape");
  outline.tags.erase("roof_shape");
  if (own == 0 || std::abs(own - tallest) > std::max(kSameHeightM, 0.1 * own)) return;
  if (widest_top > 0 || lowest_base < own) {
    outline.height_m = widest_top > 0 ? widest_top : lowest_base;
  } else if (own > kTowerM) {
    outline.tags.erase("height");  // A tower's. Levels or the default serve the rest better.
  }
}

void yield_outline(ShapedFeature& outline, std::vector<ShapedFeature*> parts, const HeightsOfTags& heights) {
  // The others are a neighbour's.
  std::erase_if(parts, [&](const ShapedFeature* part) {
    return area_of(without(part->area, outline.area)) > 0.5 * area_of(part->area);
  });
  if (parts.empty()) return;
  const std::vector<Polygon> shape = polygons_of(outline.area.get());
  if (shape.size() == 1 && !shape[0].empty()) outline.feature.outline = shape[0][0];
  const double whole = area_of(outline.area), own_top = heights(outline.feature).top.value_or(kFar);
  GdalGeometry uncovered(OGR_G_Clone(outline.area.get())), free_at_ground(OGR_G_Clone(outline.area.get()));
  for (ShapedFeature* part : parts) {
    const double base = heights(part->feature).base;
    // A part that starts where the outline ends stands on it, and does not replace it.
    if (base < own_top - 0.5) uncovered = without(uncovered, part->area);
    if (base <= 0) free_at_ground = without(free_at_ground, part->area);
    inherit(part->feature, outline.feature, heights);
    part->feature.outline = outline.feature.outline;
  }
  if (!outline.feature.tag({"building:part"}).empty() && outline.feature.tag({"building:part"}) != "no") return;
  // What is left of an outline that the parts all but cover is slivers of careless drawing, or a passage.
  const bool carries_parts = area_of(free_at_ground) > 0.9 * whole;
  outline.area = area_of(uncovered) < 0.1 * whole && !carries_parts ? nullptr : std::move(free_at_ground);
  lower_the_rest(outline.feature, parts, heights);
}

}  // namespace

void yield_outlines_to_parts(std::vector<ShapedFeature>& features, const HeightsOfTags& heights) {
  const bool is_overture =
      std::ranges::any_of(features, [](const ShapedFeature& each) { return each.feature.has_parts(); });
  const auto is_part = [&](const Feature& feature) {
    return feature.is_building_part() || (is_overture && !feature.has_parts() && feature.tags.contains("building_id"));
  };
  std::vector<BoxedPart> parts;
  double widest = 0;
  for (ShapedFeature& shaped : features) {
    if (!shaped.area || !is_part(shaped.feature) || shaped.feature.is_underground()) continue;
    const OGREnvelope& box = parts.emplace_back(BoxedPart{envelope_of(shaped), &shaped}).box;
    widest = std::max(widest, box.MaxX - box.MinX);
  }
  std::stable_sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.box.MinX < b.box.MinX; });
  for (ShapedFeature& shaped : features) {
    const Feature& feature = shaped.feature;
    if (!shaped.area || is_part(feature) || !(feature.is_building() || feature.has_parts()) || feature.is_underground())
      continue;
    const OGREnvelope box = envelope_of(shaped);
    std::vector<ShapedFeature*> nearby;
    auto next =
        std::partition_point(parts.begin(), parts.end(), [&](const auto& p) { return p.box.MinX < box.MinX - widest; });
    for (; next != parts.end() && next->box.MinX < box.MaxX; ++next) {
      if (box.Intersects(next->box) != 0) nearby.push_back(next->part);
    }
    yield_outline(shaped, std::move(nearby), heights);
  }
}

}  // namespace rfsim
