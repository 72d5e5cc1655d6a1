#include "geometry/import/mesh_file.hpp"

#include <pugixml.hpp>
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace rfsim {

namespace {

/// ISO/ASTM 52915: millimetres unless the root element says otherwise. Assimp ignores it.
double amf_unit_m(const std::filesystem::path& file) {
  pugi::xml_document document;
  document.load_file(file.c_str());
  const std::string unit = lower_case(document.document_element().attribute("unit").value());
  const std::map<std::string, double> metres{{"meter", 1}, {"feet", 0.3048}, {"inch", 0.0254}, {"micron", 1e-6}};
  return metres.contains(unit) ? metres.at(unit) : 1e-3;
}

}  // namespace

Model read_mesh_file(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  Model model;
  if (extension == ".ply") {
    model = parse_ply(read_bytes(file, limits::kGeometryFileBytes), file.string());
  } else if (extension == ".obj") {
    model = parse_obj(read_text(file, limits::kGeometryFileBytes), file.string());
  } else if (extension == ".xml") {
    model = parse_mitsuba(read_text(file, limits::kXmlFileBytes), file);
  } else {
    model = read_with_assimp(file);
  }
  if (extension == ".amf") model.unit_m = amf_unit_m(file);
  if (model.mesh.triangles.empty()) {
    if (extension != ".xml") throw InputError({file.string()}, "the file has no faces");
    model.warnings.add("scene_empty", {file.string()}, "the scene has no shapes, and adds nothing");
  }
  return model;
}

}  // namespace rfsim
