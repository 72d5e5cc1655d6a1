#include "tests/fuzz/targets.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "geometry/import/mesh_file.hpp"
#include "io/antenna/pattern_file.hpp"
#include "io/geo/city_model.hpp"
#include "io/geo/floor_plan.hpp"
#include "io/geo/gltf.hpp"
#include "io/geo/osm_xml.hpp"
#include "io/table/table.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim::test {
namespace {

constexpr char kNoFolder[] = "/nonexistent";

void promise(bool kept, const std::string& what) {
  if (!kept) throw std::logic_error("broken promise: " + what);
}

void check_mesh(const Mesh& mesh, size_t materials) {
  promise(mesh.materials.size() == mesh.triangles.size(), "a material per triangle");
  promise(std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_usable_point), "finite vertices");
  for (const auto& [a, b, c] : mesh.triangles) promise(std::max({a, b, c}) < mesh.vertices.size(), "corners in range");
  for (const uint32_t material : mesh.materials) promise(material < materials, "materials in range");
}

void check_model(Model model) {
  check_mesh(model.mesh, model.parts.size());
  orient_outwards(model.mesh);
}

/// What rfsim wrote, it must read again.
template <class Read>
void check_rereads(const std::string& written, const std::string& expected, const Read& read) {
  try {
    promise(read(written) == expected, "the same after writing " + written);
  } catch (const InputError& error) {
    promise(false, std::string(error.what()) + " in " + written);
  }
}

/// A finding must repeat on any machine, so no input may name a file outside its empty folder.
bool may_name_a_path(const std::string& text) {
  return replace_all(replace_all(text, "/>", ""), "</", "").find_first_of("/\\") != std::string::npos ||
         text.find("&#") != std::string::npos;
}

void fuzz_text(const std::string& bytes) {
  if (const auto number = parse_typed_number(bytes)) promise(std::isfinite(number->value), "a finite number");
  parse_height(bytes, 1);
  std::string_view words = bytes;
  const std::string first(take_word(words));
  matches_pattern(words, first);
  suggestion(first, {std::string(words)});
  const std::string text = decode_text(bytes, "fuzz");
  promise(as_utf8(text) == text && as_utf8(in_quotes(text)) == in_quotes(text), "valid UTF-8");
}

void fuzz_yaml(const std::string& bytes) {
  const Node root = parse_yaml(bytes, "fuzz");
  to_yaml(root);
  to_json(root);
}

void fuzz_scene(const std::string& bytes) {
  const std::string text = decode_text(bytes, "fuzz");
  if (may_name_a_path(text) || text.find("city") != std::string::npos) return;  // A city may rightly take gigabytes.
  const Scene scene = parse_scene(text, "fuzz", kNoFolder);
  check_mesh(*scene.mesh, scene.materials.size());
  if (scene.receivers.size() > 100) return;
  const auto written_again = [](const std::string& written) {
    return scene_to_json(parse_scene(written, "again", kNoFolder));
  };
  for (const std::string& written : {scene_to_json(scene), scene_to_yaml(scene)})
    check_rereads(written, scene_to_json(scene), written_again);
}

void fuzz_table(const std::string& bytes) {
  const Table table(decode_text(bytes, "fuzz"), "fuzz",
                    {{"name", {}, {"id"}}, {"x", Unit::metres}, {"lat", Unit::degrees}, {"power", Unit::dbm}});
  size_t rows = 0;
  table.for_each_row([&](const Node& row) {
    ++rows;
    if (row.has("x")) promise(std::isfinite(row.at("x").number({Unit::metres})), "a finite cell");
  });
  promise(rows == table.rows(), "every row");
}

template <auto parse>
void fuzz_pattern(const std::string& bytes) {
  Warnings warnings;
  const GainGrid grid = parse(decode_text(bytes, "fuzz"), "fuzz", warnings);
  promise(grid.gain_dbi.size() == size_t{grid.rows} * grid.columns, "a full grid");
  promise(std::all_of(grid.gain_dbi.begin(), grid.gain_dbi.end(), [](float gain) { return std::isfinite(gain); }),
          "finite gains");
}

template <auto parse>
void fuzz_pattern_text(const std::string& bytes) {
  fuzz_pattern<[](const std::string& text, const std::string& name, Warnings& warnings) {
    return parse({text, name, 1e9, warnings}).grid;
  }>(bytes);
}

/// What follows `=` is the .el file.
FilePattern parse_joined_splat(const PatternText& both) {
  const size_t cut = std::min(both.text.find('='), both.text.size());
  const std::string round = both.text.substr(0, cut), down = both.text.substr(std::min(cut + 1, both.text.size()));
  const PatternText azimuths{round, both.name, 0, both.warnings}, elevations{down, both.name, 0, both.warnings};
  return parse_splat_pattern(&azimuths, down.empty() ? nullptr : &elevations);
}

void check_city(CityModel city) {
  triangulate(city, {"fuzz"});
  check_model(std::move(city.model));
}

void fuzz_osm(const std::string& bytes) {
  if (const auto tidy = tidied_osm(decode_text(bytes, "fuzz"), "fuzz"))
    promise(tidy->ends_with("</osm>\n"), "a whole document");
}

/// Each five bytes are a line and its layer, within 13 m.
void fuzz_plan(const std::string& bytes) {
  FeatureSet set;
  const auto at = [&](size_t i) { return 0.05 * static_cast<uint8_t>(bytes[i]); };
  for (size_t i = 0; i + 5 <= std::min<size_t>(bytes.size(), 500); i += 5) {
    Feature& feature = set.features.emplace_back();
    feature.lines = {{{at(i), at(i + 1), 0}, {at(i + 2), at(i + 3), 0}}};
    feature.layer = bytes[i + 4] % 4 == 0 ? "door" : "wall";
  }
  merge_wall_outlines(set, 0.6);
  check_model(extrude(set, {}, {[](double, double) { return 0.0; }}, {"fuzz"}).solid);
}

void fuzz_mitsuba(const std::string& bytes) {
  const std::string text = decode_text(bytes, "fuzz");
  if (!may_name_a_path(text)) check_model(parse_mitsuba(text, std::filesystem::path(kNoFolder) / "fuzz.xml"));
}

void fuzz_glb(const std::string& bytes) {
  const auto extras = parse_gltf_extras(bytes, "fuzz");
  if (!extras) return;
  if (extras->terrain) promise(std::isfinite(extras->terrain->height_at(1, 2)), "a finite terrain");
  if (extras->vegetation.mesh) check_mesh(*extras->vegetation.mesh, extras->vegetation.loss_db_per_m.size());
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> targets{
      {"text", fuzz_text},
      {"yaml", fuzz_yaml},
      {"scene", fuzz_scene},
      {"table", fuzz_table},
      {"msi", fuzz_pattern<parse_msi_pattern>},
      {"pattern_csv", fuzz_pattern<parse_csv_pattern>},
      {"obj", [](const std::string& bytes) { check_model(parse_obj(decode_text(bytes, "fuzz"), "fuzz")); }},
      {"ply", [](const std::string& bytes) { check_model(parse_ply(bytes, "fuzz")); }},
      {"mitsuba", fuzz_mitsuba},
      {"cityjson", [](const std::string& bytes) { check_city(parse_cityjson(decode_text(bytes, "fuzz"), "fuzz", 3)); }},
      {"citygml", [](const std::string& bytes) { check_city(parse_citygml(decode_text(bytes, "fuzz"), "fuzz", 3)); }},
      {"insite", [](const std::string& bytes) { check_city(parse_insite(decode_text(bytes, "fuzz"), "fuzz").city); }},
      {"osm", fuzz_osm},
      {"plan", fuzz_plan},
      {"nsma", fuzz_pattern_text<parse_nsma_pattern>},
      {"radio_mobile", fuzz_pattern_text<parse_radio_mobile_pattern>},
      {"splat", fuzz_pattern_text<parse_joined_splat>},
      {"far_field", fuzz_pattern_text<parse_far_field_table>},
      {"ffd", fuzz_pattern_text<parse_hfss_fields>},
      {"ffs", fuzz_pattern_text<parse_cst_fields>},
      {"glb", fuzz_glb}};
  return targets;
}

}  // namespace rfsim::test
