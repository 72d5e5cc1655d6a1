#include "io/geo/gdal/shapes.hpp"

#include <algorithm>

namespace rfsim {
namespace {

Polyline corners_of(OGRGeometryH line) {
  Polyline corners;
  for (int i = 0; i < OGR_G_GetPointCount(line); ++i) {
    const Vec3d corner{OGR_G_GetX(line, i), OGR_G_GetY(line, i), OGR_G_GetZ(line, i)};
    if (corners.empty() || corner != corners.back()) corners.push_back(corner);
  }
  return corners;
}

/// Sorts the members of any geometry into a multipolygon and, if wanted, lines.
void collect_members(OGRGeometryH geometry, OGRGeometryH polygons, std::vector<Polyline>* lines) {
  if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return;
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  if (type == wkbPolygon) {
    OGR_G_AddGeometry(polygons, geometry);
  } else if (type == wkbLineString) {
    if (lines != nullptr) lines->push_back(corners_of(geometry));
  } else {
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i)
      collect_members(OGR_G_GetGeometryRef(geometry, i), polygons, lines);
  }
}

void collect_faces(OGRGeometryH geometry, std::vector<Polygon>& faces) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  const bool is_face = type == wkbPolygon || type == wkbTriangle;
  Polygon face;
  for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
    OGRGeometryH member = OGR_G_GetGeometryRef(geometry, i);
    if (!is_face) {
      collect_faces(member, faces);
      continue;
    }
    Polyline ring = corners_of(member);
    if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
    if (ring.size() < 3 && face.empty()) return;
    face.push_back(std::move(ring));
  }
  if (!face.empty()) faces.push_back(std::move(face));
}

/// Where pieces of one footprint overlap, the result covers both.
GdalGeometry repaired(OGRGeometryH multipolygon) {
  GdalGeometry whole;
  for (int i = 0; i < OGR_G_GetGeometryCount(multipolygon); ++i) {
    GdalGeometry piece = areas_of(GdalGeometry(OGR_G_MakeValid(OGR_G_GetGeometryRef(multipolygon, i))).get());
    if (piece) whole = whole ? areas_of(GdalGeometry(OGR_G_Union(whole.get(), piece.get())).get()) : std::move(piece);
  }
  return whole;
}

}  // namespace

GdalGeometry areas_of(OGRGeometryH geometry, std::vector<Polyline>* lines) {
  GdalGeometry polygons(OGR_G_CreateGeometry(wkbMultiPolygon));
  collect_members(geometry, polygons.get(), lines);
  if (OGR_G_GetGeometryCount(polygons.get()) == 0) polygons.reset();
  return polygons;
}

bool has_upright_face(const std::vector<Polygon>& faces) {
  return std::ranges::any_of(faces, [](const Polygon& face) {
    Vec3d normal{};
    Box<double> box;
    for (size_t i = 0; i < face[0].size(); ++i) {
      box.add(face[0][i]);
      if (i >= 2) normal = normal + cross(face[0][i - 1] - face[0][0], face[0][i] - face[0][0]);
    }
    // In plan alone, since x and y may be degrees.
    return box.size().z > 0 && std::abs(normal.z) <= 0.01 * (square(box.size().x) + square(box.size().y)) &&
           std::hypot(normal.x, normal.y) >= 0.5 * box.size().z * std::hypot(box.size().x, box.size().y);
  });
}

std::vector<Polygon> faces_of(OGRGeometryH geometry) {
  std::vector<Polygon> faces;
  if (OGR_G_Is3D(geometry) != 0) collect_faces(geometry, faces);
  return faces;
}

void take_geometry(OGRGeometryH geometry, ShapedFeature& shaped, FeatureSet& counts) {
  const GdalGeometry straight(OGR_G_GetLinearGeometry(geometry, 0, nullptr));
  if (!straight) return;
  OGR_G_FlattenTo2D(straight.get());
  OGR_G_CloseRings(straight.get());
  shaped.area = areas_of(straight.get(), &shaped.feature.lines);
  if (!shaped.area || OGR_G_IsValid(shaped.area.get()) != 0) return;
  shaped.area = repaired(shaped.area.get());
  ++(shaped.area ? counts.repaired : counts.skipped);
}

std::vector<Polygon> polygons_of(OGRGeometryH multipolygon) {
  std::vector<Polygon> polygons(multipolygon == nullptr ? 0 : OGR_G_GetGeometryCount(multipolygon));
  for (size_t i = 0; i < polygons.size(); ++i) {
    OGRGeometryH polygon = OGR_G_GetGeometryRef(multipolygon, static_cast<int>(i));
    for (int ring = 0; ring < OGR_G_GetGeometryCount(polygon); ++ring) {
      Polyline corners = corners_of(OGR_G_GetGeometryRef(polygon, ring));
      if (corners.size() < 4) continue;
      corners.pop_back();
      polygons[i].push_back(std::move(corners));
    }
  }
  return polygons;
}

}  // namespace rfsim
