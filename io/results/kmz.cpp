#include "io/results/kmz.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "geometry/parallel.hpp"
#include "io/format/output_file.hpp"
#include "io/format/png.hpp"
#include "io/format/zip.hpp"
#include "io/geo/projection.hpp"
#include "io/picture/canvas.hpp"

namespace rfsim {
namespace {

/// A picture on a grid of latitude and longitude, and the map's cell under each of its pixels.
struct Overlay {
  Overlay(const LocalFrame& frame, const MapGrid& grid) {
    constexpr double kLongestPx = 2048, kPixelsPerCell = 4;
    for (const double across : {0.0, 0.5, 1.0}) {
      for (const double up : {0.0, 0.5, 1.0}) {
        const GeoOrigin place = frame.to_geographic(grid.corner_x + across * grid.columns * grid.cell_m,
                                                    grid.corner_y + up * grid.rows * grid.cell_m);
        box.add({place.longitude_deg, place.latitude_deg, 0});
      }
    }
    const double per_cell = std::min(kLongestPx / std::max(grid.columns, grid.rows), kPixelsPerCell);
    width = static_cast<uint32_t>(std::ceil(grid.columns * per_cell));
    height = static_cast<uint32_t>(std::ceil(grid.rows * per_cell));
    cells.resize(size_t{width} * height);
    parallel_each(
        height, [&](size_t row) { find_cells(frame, grid, row); }, 16);
  }

  /// Clear where there is no signal.
  [[nodiscard]] std::string png_of(const MapLayer& layer) const {
    constexpr uint8_t kOpacity = 190;
    std::vector<std::array<uint8_t, 4>> pixels(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      const float value = cells[i] == kNone ? NAN : layer.value(cells[i]);
      if (std::isnan(value)) continue;
      const Color color = layer.color_of(value);
      pixels[i] = {color.red, color.green, color.blue, kOpacity};
    }
    return png_file(width, height, bytes_of(pixels));
  }

  Box<double> box;
  uint32_t width, height;
  std::vector<uint32_t> cells;

 private:
  void find_cells(const LocalFrame& frame, const MapGrid& grid, size_t row) {
    // A parallel is straight enough over so few pixels.
    constexpr uint32_t kStretch = 32;
    const double latitude = std::lerp(box.max.y, box.min.y, (static_cast<double>(row) + 0.5) / height);
    const auto place_of = [&](uint32_t column) {
      return frame.to_local(latitude, std::lerp(box.min.x, box.max.x, (column + 0.5) / width));
    };
    for (uint32_t first = 0; first < width; first += kStretch) {
      const Vec3d start = place_of(first), step = (place_of(first + kStretch) - start) / double{kStretch};
      for (uint32_t column = first; column < std::min(first + kStretch, width); ++column) {
        const Vec3d at =
            (start + step * static_cast<double>(column - first) - Vec3d{grid.corner_x, grid.corner_y, 0}) / grid.cell_m;
        const bool is_inside = at.x >= 0 && at.y >= 0 && at.x < grid.columns && at.y < grid.rows;
        cells[row * width + column] =
            is_inside ? static_cast<uint32_t>(at.y) * grid.columns + static_cast<uint32_t>(at.x) : kNone;
      }
    }
  }
};

std::string legend_png(const MapLayer& layer) {
  constexpr int kRowPx = 22, kMostRows = 24, kSteps = 5;
  std::vector<LegendEntry> entries = layer.legend();
  for (int i = 0; i <= kSteps && layer.categories.empty() && layer.scale.classes.empty(); ++i) {
    const double level = std::lerp(layer.scale.high, layer.scale.low, static_cast<double>(i) / kSteps);
    entries.push_back({fmt::format("{:.4g} {}", level, layer.unit), layer.scale.at(level)});
  }
  if (entries.size() > kMostRows) entries.clear();
  Canvas canvas(260, kRowPx * static_cast<int>(entries.size() + 1) + 12);
  canvas.text({8, 15}, layer.heading(), {16});
  for (int i = 0; i < std::ssize(entries); ++i) {
    canvas.fill(8, 8 + kRowPx * (i + 1), 18, 18, entries[i].color);
    canvas.text({34, 17.0 + kRowPx * (i + 1)}, entries[i].label, {15});
  }
  return canvas.png();
}

/// XML has no way to write most control characters.
void add_kml_text(pugi::xml_node parent, const char* name, const std::string& text) {
  std::string clean = as_utf8(text);
  std::ranges::replace_if(
      clean, [](unsigned char letter) { return letter < ' '; }, ' ');
  parent.append_child(name).text().set(clean.c_str());
}

void add_kml_layer(pugi::xml_node choice, const MapLayer& layer, const Box<double>& box, bool is_shown) {
  const auto add = [&](pugi::xml_node parent, const char* kind, const std::string& name, const std::string& picture) {
    pugi::xml_node node = parent.append_child(kind);
    add_kml_text(node, "name", name);
    add_kml_text(node, "visibility", is_shown ? "1" : "0");
    if (!picture.empty()) add_kml_text(node.append_child("Icon"), "href", picture);
    return node;
  };
  const std::string title = layer.heading() + (layer.view.empty() ? "" : ", " + layer.view);
  const pugi::xml_node folder = add(choice, "Folder", title, "");
  const pugi::xml_node edges = add(folder, "GroundOverlay", title, layer.name + ".png").append_child("LatLonBox");
  for (const auto& [side, degrees] :
       {std::pair{"north", box.max.y}, {"south", box.min.y}, {"east", box.max.x}, {"west", box.min.x}})
    add_kml_text(edges, side, fmt::format("{:.8f}", degrees));
  pugi::xml_node legend = add(folder, "ScreenOverlay", "Legend", layer.name + "_legend.png");
  for (const char* anchor : {"overlayXY", "screenXY"}) {
    pugi::xml_node corner = legend.append_child(anchor);
    corner.append_attribute("x") = 0;
    corner.append_attribute("y") = 1;
  }
}

void add_kml_transmitters(pugi::xml_node folder, const Scene& scene, const LocalFrame& frame) {
  add_kml_text(folder, "name", "Transmitters");
  for (const Transmitter& tx : scene.transmitters) {
    pugi::xml_node mark = folder.append_child("Placemark");
    // Google Earth takes a name as HTML in its balloons.
    add_kml_text(mark, "name", replace_all(replace_all(tx.name, "<", "\u2039"), ">", "\u203a"));
    add_kml_text(mark, "description",
                 fmt::format("{:g} MHz, {:g} dBm, azimuth {:g}, downtilt {:g}", tx.frequency_hz / 1e6, tx.power_dbm,
                             tx.antenna.azimuth_deg, tx.antenna.downtilt_deg));
    const GeoOrigin place = frame.to_geographic(tx.position.x, tx.position.y);
    add_kml_text(mark.append_child("Point"), "coordinates",
                 fmt::format("{:.8f},{:.8f}", std::remainder(place.longitude_deg, 360), place.latitude_deg));
  }
}

}  // namespace

void write_kmz(const std::filesystem::path& file, const Outcome& outcome, const std::vector<MapLayer>& layers) {
  const LocalFrame frame(outcome.scene.origin.value());
  const Overlay overlay(frame, outcome.results.map->grid);
  pugi::xml_document kml;
  pugi::xml_node root = kml.append_child("kml");
  root.append_attribute("xmlns") = "http://www.opengis.net/kml/2.2";
  pugi::xml_node document = root.append_child("Document"), choice = document.append_child("Folder");
  add_kml_text(choice, "name", "Layers");
  add_kml_text(choice.append_child("Style").append_child("ListStyle"), "listItemType", "radioFolder");
  std::vector<const MapLayer*> shown;
  for (const MapLayer& layer : layers) {
    if (!layer.is_main) continue;
    add_kml_layer(choice, layer, overlay.box, shown.empty());
    shown.push_back(&layer);
  }
  add_kml_transmitters(document.append_child("Folder"), outcome.scene, frame);

  std::ostringstream text;
  kml.save(text, " ");
  ZipEntries entries(1 + 2 * shown.size(), {"doc.kml", ""});
  entries.front().second = text.str();
  parallel_each(
      shown.size(),
      [&](size_t i) {
        entries[2 * i + 1] = {shown[i]->name + ".png", overlay.png_of(*shown[i])};
        entries[2 * i + 2] = {shown[i]->name + "_legend.png", legend_png(*shown[i])};
      },
      1);
  write_zip(file, entries);
}

}  // namespace rfsim
