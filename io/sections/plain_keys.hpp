#pragma once
// Reading and writing by the table of keys.

#include "io/document/yaml.hpp"
#include "sim/scene/keys.hpp"

namespace rfsim {

/// Throws InputError, with the node's line, for a value that the key does not allow.
KeyValue read_value(const Node& node, const KeyFacts& key);
/// Null for a member that is unset.
Node value_node(const KeyValue& value, const KeyFacts& key);

/// Sets the members whose keys the mapping has.
template <class Owner>
void read_keys(const Node& mapping, const Keys<Owner>& keys, Owner& owner) {
  for (const Key<Owner>& key : keys) {
    if (const Node* node = mapping.find(key.name)) key.set(owner, read_value(*node, key));
  }
}

/// Adds a key to the mapping for each member that is set.
template <class Owner>
Node with_keys(Node mapping, const Keys<Owner>& keys, const Owner& owner) {
  for (const Key<Owner>& key : keys) {
    if (Node value = value_node(key.get(owner), key); !value.is_null()) mapping.set(key.name, std::move(value));
  }
  return mapping;
}

/// The whole table as JSON: for each of its parts, each key's help, kind, range and default.
std::string keys_as_json();

/// Whether a key of this name, in any part of the table, has this value by default.
bool is_a_default(std::string_view name, const Node& value);

}  // namespace rfsim
