#include "io/scene/override.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "io/sections/devices.hpp"
#include "io/sections/materials.hpp"

namespace rfsim {
namespace {

constexpr char kKeyForm[] =
    "expected KEY=VALUE, such as solver.rays=1e6; a name with . [ ] = or * goes in quotes, as in "
    "transmitters.\"St. Anne\".power=40";

/// The length of the YAML string in quotes that `text` starts with; npos if it does not end.
size_t quoted_length(std::string_view text) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[0] == '"' ? text[i] == '\\' : text.substr(i).starts_with("''")) {
      ++i;
    } else if (text[i] == text[0]) {
      return i + 1;
    }
  }
  return std::string_view::npos;
}

void skip_spaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Takes `word`, `"name"`, or either in brackets, from the front of `rest`.
KeyStep take_key_step(std::string_view& rest, const std::shared_ptr<const NodeFile>& file) {
  const bool bracketed = rest.starts_with('[');
  if (bracketed) rest.remove_prefix(1);
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  const size_t length = quoted ? quoted_length(rest) : rest.find_first_of(".[]=");
  if (length == 0 || length == std::string_view::npos) throw InputError({file->name}, kKeyForm);
  std::string_view word = rest.substr(0, length);
  rest.remove_prefix(length);
  if (rest.starts_with('=')) word = trimmed(word);
  if (bracketed != rest.starts_with(']')) throw InputError({file->name}, kKeyForm);
  if (bracketed) rest.remove_prefix(1);
  skip_spaces(rest);
  if (quoted) {
    // The YAML parser would be most of the time of thousands of keys.
    const std::string_view inside = word.substr(1, word.size() - 2);
    const bool is_literal = inside.find_first_of("\\'\r\n") == std::string_view::npos;
    return {is_literal ? as_utf8(inside) : parse_yaml_value(word, file).text(), KeyStep::Form::name};
  }
  return {as_utf8(word), bracketed && parse_integer(word) ? KeyStep::Form::index : KeyStep::Form::bare};
}

std::optional<std::string> name_of_item(const Node& list, const Node& item, size_t index) {
  if (const Node* name = item.find("name")) return name->is_scalar() ? std::optional(name->text()) : std::nullopt;
  return item.is_mapping() ? default_device_name(list.key(), index) : std::nullopt;
}

std::vector<Node*> chosen_items(Node& list, const KeyStep& step, const Location& where) {
  std::vector<Node*> items, chosen;
  for (Node& item : list.children()) items.push_back(&item);
  const auto name_at = [&](size_t index) { return name_of_item(list, *items[index], index); };
  for (const uint32_t i : indices_chosen(step, items.size(), name_at)) chosen.push_back(items[i]);
  if (!chosen.empty()) return chosen;
  std::vector<std::string> names;
  for (size_t i = 0; i < items.size() && step.form != KeyStep::Form::index; ++i) {
    if (const auto name = name_at(i)) names.push_back(*name);
  }
  const auto cut_at_dot =
      std::ranges::find_if(names, [&](const auto& name) { return name.starts_with(step.text + "."); });
  throw InputError(
      where, fmt::format("{} is a list of {}; choose an item by its index from 0, its name or *, not {}{}", list.key(),
                         items.size(), in_quotes(step.text),
                         cut_at_dot == names.end() ? suggestion(step.text, names)
                                                   : "; put a name such as " + in_quotes(*cut_at_dot) + " in quotes"));
}

/// Where two keys say one thing and exclude each other, an override of one must take the other's place.
void erase_rival_key(Node& node, const std::string& key) {
  struct Rivals {
    std::string_view section, one, other;
  };
  for (const auto& [section, one, other] : {Rivals{"map", "center", "corner"}, Rivals{"position", "z", "height"},
                                            Rivals{"antenna", "steering", "weights"}}) {
    if (node.key() == section && (key == one || key == other)) node.erase(key == one ? other : one);
  }
  if (node.key() != "antenna" || key != "look_at") return;
  node.erase("azimuth");
  node.erase("downtilt");
}

/// Takes them up to the `=`.
std::vector<KeyStep> take_key_steps(std::string_view& rest, const std::shared_ptr<const NodeFile>& file) {
  std::vector<KeyStep> key;
  skip_spaces(rest);
  while (true) {
    key.push_back(take_key_step(rest, file));
    if (key.size() > limits::kNesting)
      throw InputError({file->name}, fmt::format("the key has more steps than the limit of {}", limits::kNesting));
    if (rest.starts_with('=')) return key;
    if (!rest.starts_with('.') && !rest.starts_with('[')) throw InputError({file->name}, kKeyForm);
    if (rest.starts_with('.')) rest.remove_prefix(1);
  }
}

}  // namespace

std::vector<uint32_t> indices_chosen(const KeyStep& step, size_t count,
                                     const std::function<std::optional<std::string>(size_t)>& name_at) {
  const bool means_all = step.form == KeyStep::Form::bare && step.text == "*";
  std::vector<uint32_t> chosen;
  for (uint32_t i = 0; i < count && step.form != KeyStep::Form::index; ++i) {
    if (means_all || name_at(i) == step.text) chosen.push_back(i);
  }
  const auto index = step.form == KeyStep::Form::name ? std::nullopt : parse_integer(step.text);
  if (chosen.empty() && index && *index >= 0 && static_cast<size_t>(*index) < count)
    chosen.push_back(static_cast<uint32_t>(*index));
  return chosen;
}

std::vector<KeyStep> parse_key(const std::string& key) {
  const std::string assignment = key + "=";
  std::string_view rest = assignment;
  return take_key_steps(rest, std::make_shared<const NodeFile>(NodeFile{in_quotes(key), {}}));
}

Override Override::parse(const std::string& assignment, const std::filesystem::path& folder) {
  Override change;
  change.file = std::make_shared<const NodeFile>(NodeFile{"--set " + in_quotes(assignment), folder});
  std::string_view rest = assignment;
  change.key = take_key_steps(rest, change.file);
  change.value = parse_yaml_value(rest.substr(1), change.file);
  // Under a table's `columns`, null is a value: it says that there is no such column.
  const bool names_column = change.key.size() == 3 && change.key[1].text == "columns";
  if (change.value->says_null() && !names_column) change.value.reset();
  return change;
}

void Override::apply(Node& node, size_t steps_taken) const {
  const KeyStep& step = key[steps_taken];
  const bool last = steps_taken + 1 == key.size();
  if (node.is_list()) {
    for (Node* item : chosen_items(node, step, {file->name})) {
      if (!last) {
        apply(*item, steps_taken + 1);
      } else if (value) {
        *item = *value;
      } else {
        node.children().remove_if([&](const Node& each) { return &each == item; });
      }
    }
    return;
  }
  if (node.is_scalar())
    throw InputError({file->name},
                     fmt::format("{} is a single value, and has no {}", node.key(), in_quotes(step.text)));
  const bool names_material = steps_taken == 1 && key[0].text == "materials";
  const std::string name = names_material ? key_of_definition(node, step.text) : step.text;
  if (!value && !node.has(name)) return;
  if (value) erase_rival_key(node, name);
  if (!last) {
    const Node* below = node.find(name);
    // `ground: true` is short for a ground with no keys.
    if (below == nullptr || (name == "ground" && below->is_scalar() && below->flag()))
      node.set(name, Node(Node::Kind::mapping, file, 0));
    apply(*node.find(name), steps_taken + 1);
  } else if (value) {
    node.set(name, *value);
  } else {
    node.erase(name);
  }
}

void apply_override(Node& root, const std::string& assignment, const std::filesystem::path& folder) {
  Override::parse(assignment, folder).apply(root);
}

}  // namespace rfsim
