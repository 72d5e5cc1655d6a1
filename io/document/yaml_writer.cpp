#include <yaml-cpp/emitter.h>
#include <yaml-cpp/node/convert.h>
#include <yaml-cpp/node/impl.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "io/document/yaml.hpp"

namespace rfsim {
namespace {

nlohmann::ordered_json json_of_node(const Node& node) {
  using OrderedJson = nlohmann::ordered_json;
  if (node.is_null()) return nullptr;
  if (node.is_scalar()) {
    // A node holds text; what stood without quotes may be a number or a flag.
    OrderedJson bare = node.is_quoted() ? OrderedJson() : OrderedJson::parse(node.text(), nullptr, false);
    return bare.is_number() || bare.is_boolean() ? bare : OrderedJson(as_utf8(node.text()));
  }
  OrderedJson json = node.is_list() ? OrderedJson::array() : OrderedJson::object();
  for (const Node& child : node.children()) {
    (node.is_list() ? json.emplace_back() : json[as_utf8(child.key())]) = json_of_node(child);
  }
  return json;
}

/// The emitter would leave a name such as `007` or `no` bare, which other readers take for a number or a flag.
void emit_text(const std::string& text, YAML::Emitter& out) {
  bool flag = false;
  if (std::isalpha(static_cast<unsigned char>(text[0])) == 0 ||
      (text.size() > 1 && YAML::convert<bool>::decode(YAML::Node(text), flag))) {
    out << YAML::DoubleQuoted;
  }
  out << as_utf8(text);
}

bool suits_one_line(const Node& node) {
  constexpr size_t kMostKeysOnALine = 4;
  return std::ranges::none_of(node.children(), &Node::is_mapping) &&
         (node.is_list() || node.children().size() <= kMostKeysOnALine);
}

void emit_node(const Node& node, YAML::Emitter& out) {
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar() && node.is_quoted()) {
    emit_text(node.text(), out);
  } else if (node.is_scalar()) {
    out << as_utf8(node.text());
  } else {
    out << (suits_one_line(node) ? YAML::Flow : YAML::Block) << (node.is_list() ? YAML::BeginSeq : YAML::BeginMap);
    for (const Node& child : node.children()) {
      if (node.is_mapping()) emit_text(child.key(), out);
      emit_node(child, out);
    }
    out << (node.is_list() ? YAML::EndSeq : YAML::EndMap);
  }
}

}  // namespace

std::string to_json(const Node& node) {
  return json_of_node(node).dump();
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit_node(node, out);
  return std::string(out.c_str(), out.size()) + '\n';
}

}  // namespace rfsim
