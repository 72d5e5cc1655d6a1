#pragma once
// What a row of the table of keys is. The table itself is in keys.cpp.

#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/range.hpp"

namespace rfsim {

/// What a change to a key makes stale, as bits. Results always are.
enum Stale : uint8_t {
  kOnlyResults = 0,
  kMapTraces = 1,   ///< The traces that a simulator keeps of its last map.
  kFoundPaths = 2,  ///< Paths that were found, to be evaluated again.
  kGeometry = 4,    ///< The prepared geometry.
  kReading = 8,     ///< The scene as it was read: the key bears on other keys, on files or on warnings.
};

struct YesOrNo {};
/// In the order of an enumeration's members.
using Choices = std::vector<std::string>;
using Allowed = std::variant<YesOrNo, Range, CountRange, Choices>;

/// Nothing for a member that is unset. A choice is its index.
using KeyValue = std::variant<std::monostate, bool, double, uint64_t>;

struct KeyFacts {
  const char* name;
  Allowed allowed;
  unsigned stale;
  const char* help;
  const char* if_unset = nullptr;  ///< The default in words, where it is not simply the member's first value.
};

/// A key that stands for one number, flag or choice in an `Owner`.
template <class Owner>
struct Key : KeyFacts {
  KeyValue (*get)(const Owner&);
  void (*set)(Owner&, const KeyValue&);
};

template <class Owner>
using Keys = std::vector<Key<Owner>>;

namespace key_detail {

template <class T>
T& held(T& value) {
  return value;
}
template <class T>
T& held(std::optional<T>& value) {
  return value.value();
}
template <class T>
const T& held(const std::optional<T>& value) {
  return value.value();
}

template <auto kFirst, auto... kRest, class Owner>
auto& member_of(Owner& owner) {
  if constexpr (sizeof...(kRest) == 0) {
    return owner.*kFirst;
  } else {
    return member_of<kRest...>(held(owner.*kFirst));
  }
}

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool> || std::is_same_v<T, double>, T, uint64_t>;

template <class T>
KeyValue load(const T& member) {
  return static_cast<Stored<T>>(member);
}
template <class T>
KeyValue load(const std::optional<T>& member) {
  return member ? load(*member) : KeyValue();
}

template <class T>
void store(T& member, const KeyValue& value) {
  member = static_cast<T>(std::get<Stored<T>>(value));
}
template <class T>
void store(std::optional<T>& member, const KeyValue& value) {
  store(member.emplace(), value);
}

}  // namespace key_detail

/// The key for the member that `kMembers` lead to from an `Owner`, one inside the other.
template <class Owner, auto... kMembers>
Key<Owner> make_key(KeyFacts facts) {
  using namespace key_detail;
  return {std::move(facts), [](const Owner& owner) { return load(member_of<kMembers...>(owner)); },
          [](Owner& owner, const KeyValue& value) { store(member_of<kMembers...>(owner), value); }};
}

/// Null if there is none.
template <class Owner>
const Key<Owner>* key_named(const Keys<Owner>& keys, std::string_view name) {
  for (const Key<Owner>& key : keys) {
    if (key.name == name) return &key;
  }
  return nullptr;
}

template <class Owner>
const Choices& choices_of(const Keys<Owner>& keys, std::string_view name) {
  return std::get<Choices>(key_named(keys, name)->allowed);
}

/// Those of the keys, and then `others`.
template <class Owner>
std::vector<std::string> names_of(const Keys<Owner>& keys, const std::vector<std::string>& others = {}) {
  std::vector<std::string> names;
  for (const Key<Owner>& key : keys) names.emplace_back(key.name);
  names.insert(names.end(), others.begin(), others.end());
  return names;
}

}  // namespace rfsim
