#pragma once

#include <functional>

#include "io/document/yaml.hpp"

namespace rfsim {

/// One part of a key such as `transmitters."St. Anne".position[2]`.
struct KeyStep {
  /// In a list, a bare step is `*`, else a name, else an index.
  enum class Form : uint8_t { bare, name, index };

  std::string text;
  Form form = Form::bare;

  auto operator<=>(const KeyStep&) const = default;
};

/// The items of a list that a step stands for; none if it fits none.
std::vector<uint32_t> indices_chosen(const KeyStep& step, size_t count,
                                     const std::function<std::optional<std::string>(size_t)>& name_at);

std::vector<KeyStep> parse_key(const std::string& key);

/// A change to one key of a scene.
struct Override {
  std::vector<KeyStep> key;
  std::optional<Node> value;             ///< Unset: the key is removed.
  std::shared_ptr<const NodeFile> file;  ///< Stands for the override in messages.

  /// Reads `key=value`, with the value in YAML and its file names relative to `folder`.
  static Override parse(const std::string& assignment, const std::filesystem::path& folder);

  /// `node` is where the first `steps_taken` steps of the key lead.
  void apply(Node& node, size_t steps_taken = 0) const;
};

/// Applies `key.sub=value`.
void apply_override(Node& root, const std::string& assignment, const std::filesystem::path& folder = {});

}  // namespace rfsim
