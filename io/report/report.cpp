#include "io/report/report.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/files.hpp"
#include "io/format/escape.hpp"
#include "io/format/output_file.hpp"
#include "io/report/receivers.hpp"

namespace rfsim {
namespace embedded {
std::string_view report_page_html(), report_page_css(), report_data_js(), report_map_view_js(), report_city_view_js(),
    report_charts_js(), report_coverage_js(), report_main_js();
}

namespace {

constexpr size_t kMostReportCells = 1'200'000, kMostReportCellsPerSide = 4096;
// Leaves room under 15 MB for the page, the settings and pictures of measurements.
constexpr size_t kMostPackedBytes = 11'000'000, kMostPictureBytes = 1'100'000;

Json color_json(Color color) {
  return {color.red, color.green, color.blue};
}

Json layer_json(const MapLayer& layer) {
  Json categories = Json::array();
  for (const LegendEntry& entry : layer.legend()) {
    categories.push_back({{"label", entry.label}, {"color", color_json(entry.color)}});
  }
  return {{"name", layer.name},
          {"title", layer.title + (layer.view.empty() ? "" : ", " + layer.view)},
          {"prediction", layer.prediction},
          {"unit", layer.unit},
          {"low", layer.scale.low},
          {"high", layer.scale.high},
          {"origin", layer_code_origin(layer)},
          {"resolution", layer.resolution},
          {"classes", layer.scale.classes},
          {"ramp", layer.scale.ramp == &diverging_ramp() ? "diverging" : "ramp"},
          {"categories", categories}};
}

// Long lists and texts are cut, and say so.
Json abridged(const Json& json) {
  constexpr size_t kMostItems = 100, kLongestText = 2000;
  if (json.is_string() && json.get_ref<const std::string&>().size() > kLongestText) {
    return json.get_ref<const std::string&>().substr(0, kLongestText) + "...";
  }
  if (!json.is_structured()) return json;
  Json cut = json.is_array() ? Json::array() : Json::object();
  const std::string rest = fmt::format("{} more in summary.json", json.size() - kMostItems);
  for (auto item = json.begin(); item != json.end(); ++item) {
    const bool full = cut.size() == kMostItems;
    (json.is_array() ? cut[cut.size()] : cut[full ? "..." : item.key()]) = full ? Json(rest) : abridged(*item);
    if (full) break;
  }
  return cut;
}

void append_report_blob(OutputFile& file, const std::string& name, std::string_view data) {
  if (data.empty()) return;
  file.append(fmt::format("<script type=\"application/octet-stream\" id=\"blob-{}\">", name));
  file.append(data);
  file.append("</script>\n");
}

}  // namespace

Report::Report(const Outcome& outcome, const PlanView& plan, const std::vector<MapLayer>& layers)
    : outcome_(outcome), layers_(layers), area_(plan.area()) {
  tbb::parallel_invoke([&] { pack_layers(1); }, [&] { triangles_ = pack_triangles(outcome.scene, area_); },
                       [&] { walls_ = pack_walls(plan.walls(), area_); },
                       [&] { receivers_ = pack_receivers(outcome, area_); },
                       [&] { terrain_ = outcome.scene.terrain ? pack_terrain(*outcome.scene.terrain, area_) : ""; });
  while (packed_bytes() > kMostPackedBytes && grid_.columns * grid_.rows > 1) pack_layers(grid_.step + 1);
}

void Report::pack_layers(uint32_t step) {
  if (!outcome_.results.map) return;
  const MapGrid& grid = outcome_.results.map->grid;
  do {
    grid_ = ThinnedGrid(grid, step++);
  } while (size_t{grid_.columns} * grid_.rows > kMostReportCells ||
           std::max(grid_.columns, grid_.rows) > kMostReportCellsPerSide);
  packed_layers_.resize(layers_.size());
  tbb::parallel_for(size_t{0}, layers_.size(),
                    [&](size_t i) { packed_layers_[i] = pack_layer(layers_[i], grid, grid_); });
}

size_t Report::packed_bytes() const {
  size_t bytes = triangles_.data.size() + walls_.data.size() + receivers_.data.size() + terrain_.size();
  for (const std::string& layer : packed_layers_) bytes += layer.size();
  return bytes;
}

std::vector<std::string> Report::thinning_notes() const {
  std::vector<std::string> notes;
  if (grid_.step > 1) notes.push_back(fmt::format("The map shows one pixel of every {0} by {0}.", grid_.step));
  const auto note = [&](const PackedShapes& shapes, const char* view, const char* which) {
    if (shapes.kept == shapes.total) return;
    notes.push_back(fmt::format("{} {} of {} {}.", view, shapes.kept, shapes.total, which));
  };
  note(triangles_, "The 3D view shows", "triangles, those nearest the middle");
  note(walls_, "The map shows", "walls, the longest");
  note(receivers_, "The page holds", "receivers, evenly sampled");
  return notes;
}

Json Report::page_data(const Json& summary) const {
  const Vec3d middle = middle_of(area_);
  Json data = {{"title", outcome_.title},
               {"middle", {middle.x, middle.y}},
               {"size", {area_.max_x - area_.min_x, area_.max_y - area_.min_y}},
               {"grid", {{"step", grid_.step}, {"columns", grid_.columns}, {"rows", grid_.rows}}},
               {"notes", thinning_notes()},
               {"layers", Json::array()}};
  for (const MapLayer& layer : layers_) data["layers"].push_back(layer_json(layer));
  for (const Color color : sequential_ramp()) data["ramp"].push_back(color_json(color));
  for (const Color color : diverging_ramp()) data["diverging"].push_back(color_json(color));
  for (const Transmitter& tx : outcome_.scene.transmitters) {
    data["transmitters"].push_back({{"name", short_label(tx.name)}, {"at", report_position(tx.position, area_)}});
  }
  for (auto item = summary.begin(); item != summary.end(); ++item) {
    const bool is_drawn =
        std::set<std::string>{"coverage", "views", "optimization", "measurements"}.contains(item.key());
    data["summary"][item.key()] = is_drawn ? *item : abridged(*item);
  }
  return data;
}

void Report::write(const std::filesystem::path& path, const Json& summary) const {
  OutputFile file(path);
  file.append(embedded::report_page_html());
  file.append(fmt::format("<style>\n{}</style>\n", embedded::report_page_css()));
  file.append(fmt::format("<script type=\"application/json\" id=\"data\">{}</script>\n",
                          script_safe_json(json_text(page_data(summary), -1))));
  for (size_t i = 0; i < layers_.size(); ++i) append_report_blob(file, layers_[i].name, packed_layers_[i]);
  append_report_blob(file, "triangles", triangles_.data);
  append_report_blob(file, "walls", walls_.data);
  append_report_blob(file, "terrain", terrain_);
  append_report_blob(file, "receivers", receivers_.data);
  if (outcome_.comparison) {
    for (const std::string name : {"scatter", "residuals"}) {
      const std::filesystem::path picture = path.parent_path() / (name + ".png");
      if (std::filesystem::file_size(picture) > kMostPictureBytes) continue;
      append_report_blob(file, name, base64(read_bytes(picture, kMostPictureBytes)));
    }
  }
  file.append(fmt::format("<script>\n'use strict';\n{}{}{}{}{}{}</script>\n", embedded::report_data_js(),
                          embedded::report_map_view_js(), embedded::report_city_view_js(), embedded::report_charts_js(),
                          embedded::report_coverage_js(), embedded::report_main_js()));
  file.close();
}

}  // namespace rfsim
