#include "io/geo/osm_xml.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "io/geo/xml.hpp"

namespace rfsim {
namespace {

bool is_tidy(std::string_view text) {
  const auto has = [&](const char* mark) { return text.find(mark) != std::string_view::npos; };
  const size_t first_way = text.find("<way"), first_relation = text.find("<relation");
  return has("<node") && text.find("<node", std::min(first_way, first_relation)) == std::string_view::npos &&
         text.find("<way", first_relation) == std::string_view::npos && !has("action=") && !has("visible=\"false") &&
         !has("Overpass");
}

class OsmSorter {
 public:
  void take(pugi::xml_node element) {
    const std::string_view kind = element.name();
    if (element.attribute("action").value() == std::string_view("delete") ||
        !element.attribute("visible").as_bool(true))
      return;
    if (kind == "node") keep(nodes_, element);
    if (kind == "way") take_way(element);
    if (kind != "relation") return;
    keep(relations_, element);
    for (const pugi::xml_node member : element.children("member")) {
      if (member.child("nd").empty()) continue;
      pugi::xml_node way = made_.append_copy(member);
      way.set_name("way");
      way.remove_attributes();
      way.append_attribute("id") = member.attribute("ref").value();
      take_way(way);
    }
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream out;
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\">\n";
    for (const auto* elements : {&nodes_, &ways_, &relations_}) {
      for (const auto& element : *elements) element.second.print(out, "");
    }
    out << "</osm>\n";
    return out.str();
  }

 private:
  using ById = std::map<int64_t, pugi::xml_node>;

  /// Of two copies, the one with tags.
  static void keep(ById& elements, pugi::xml_node element) {
    pugi::xml_node& kept = elements[element.attribute("id").as_llong()];
    if (kept.child("tag").empty()) kept = element;
  }

  void take_way(pugi::xml_node way) {
    for (pugi::xml_node corner : way.children("nd")) {
      if (corner.attribute("lat").empty()) continue;
      // The ways of a relation come without the numbers of their nodes, and must still meet.
      const std::pair<std::string, std::string> place{corner.attribute("lat").value(), corner.attribute("lon").value()};
      constexpr int64_t kFirstMadeId = int64_t{1} << 50;
      const auto [known, is_new] = id_by_place_.try_emplace(place, kFirstMadeId + std::ssize(id_by_place_));
      corner.remove_attributes();
      corner.append_attribute("ref") = known->second;
      if (!is_new) continue;
      pugi::xml_node node = nodes_[known->second] = made_.append_child("node");
      node.append_attribute("id") = known->second;
      node.append_attribute("lat") = place.first.c_str();
      node.append_attribute("lon") = place.second.c_str();
    }
    keep(ways_, way);
  }

  pugi::xml_document made_;
  ById nodes_, ways_, relations_;
  std::map<std::pair<std::string, std::string>, int64_t> id_by_place_;
};

}  // namespace

std::optional<std::string> tidied_osm(const std::string& text, const std::string& name) {
  if (is_tidy(text)) return std::nullopt;
  pugi::xml_document document;
  parse_xml(text, name, document);
  OsmSorter sorter;
  for (const pugi::xml_node element : document.document_element().children()) sorter.take(element);
  return sorter.text();
}

}  // namespace rfsim
