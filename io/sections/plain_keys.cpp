#include "io/sections/plain_keys.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

/// A share may also be a percentage, with its sign.
double read_number(const Node& node, const Range& range) {
  const bool is_share = range.unit == Unit::none && range.min >= 0 && range.max <= 1;
  const std::string_view text = is_share && node.is_scalar() ? trimmed(node.text()) : "";
  if (!text.ends_with('%')) return node.number(range);
  Node percent = node;
  percent.set_text(std::string(trimmed(text.substr(0, text.size() - 1))));
  return std::clamp(percent.number({Unit::none, 100 * range.min, 100 * range.max}) / 100, range.min, range.max);
}

/// Calls `visit(part, key, value)` with the default of each key.
template <class Visit>
void for_each_default(const Visit& visit) {
  const auto walk = [&]<class Owner>(const char* part, const Keys<Owner>& keys, const Owner& defaults) {
    for (const Key<Owner>& key : keys) visit(part, key, value_node(key.get(defaults), key));
  };
  for (const keys::Section& section : keys::sections()) {
    Scene scene;
    section.add_to(scene);
    walk(section.name, section.keys, scene);
  }
  walk("transmitter", keys::transmitter(), {});
  walk("antenna", keys::antenna(), {});
  walk("sector", keys::sector(), {});
  walk("array", keys::array(), {});
  walk("steering", keys::steering(), {});
  walk("material", keys::material(), {});
  walk("random", keys::random_drop(), {});
}

}  // namespace

KeyValue read_value(const Node& node, const KeyFacts& key) {
  if (const auto* range = std::get_if<Range>(&key.allowed)) return read_number(node, *range);
  if (const auto* range = std::get_if<CountRange>(&key.allowed)) return node.count(*range);
  if (const auto* choices = std::get_if<Choices>(&key.allowed)) return uint64_t{node.choice(*choices)};
  return node.flag();
}

Node value_node(const KeyValue& value, const KeyFacts& key) {
  if (const auto* flag = std::get_if<bool>(&value)) return Node::of(*flag);
  if (const auto* number = std::get_if<double>(&value))
    return Node::of(ranges::is_whole_turn(std::get<Range>(key.allowed)) ? std::fmod(*number, 360) : *number);
  const auto* count = std::get_if<uint64_t>(&value);
  if (count == nullptr) return {};
  const auto* choices = std::get_if<Choices>(&key.allowed);
  return choices != nullptr ? Node::of(choices->at(*count)) : Node::of(*count);
}

std::string keys_as_json() {
  Node parts = Node::mapping();
  for_each_default([&](const char* part, const KeyFacts& key, Node value) {
    Node facts;
    facts.set("help", key.help);
    if (const auto* range = std::get_if<Range>(&key.allowed)) {
      facts.set("kind", "quantity").set("range", range->text());
    } else if (const auto* counts = std::get_if<CountRange>(&key.allowed)) {
      facts.set("kind", "count").set("range", counts->text());
    } else if (const auto* choices = std::get_if<Choices>(&key.allowed)) {
      Nodes names;
      for (const std::string& name : *choices) names.push_back(Node::of(name));
      facts.set("kind", "choice").set("choices", Node::list(std::move(names)));
    } else {
      facts.set("kind", "flag");
    }
    key.if_unset != nullptr ? facts.set("if_unset", key.if_unset) : facts.set("default", std::move(value));
    if (!parts.has(part)) parts.set(part, Node::mapping());
    parts.find(part)->set(key.name, std::move(facts));
  });
  return to_json(parts);
}

bool is_a_default(std::string_view name, const Node& value) {
  bool found = false;
  for_each_default([&](const char* /*part*/, const KeyFacts& key, const Node& usual) {
    // A flag that rfsim chooses was written only where it was on.
    const bool is_chosen_flag = key.if_unset != nullptr && std::holds_alternative<YesOrNo>(key.allowed);
    found = found || (key.name == name && says_the_same(value, is_chosen_flag ? Node::of(false) : usual));
  });
  return found;
}

}  // namespace rfsim
