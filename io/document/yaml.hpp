#pragma once
// A strict reader of YAML and JSON. Every mistake is an InputError with file, line and cause.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/range.hpp"
#include "rfsim/error.hpp"

namespace rfsim {

/// The file that nodes were read from.
struct NodeFile {
  std::string name;
  std::filesystem::path folder;  ///< What file names in it are relative to.
  bool is_table = false;
};

class Node;
/// Linked, because readers hold on to some nodes while they add and remove others.
using Nodes = std::list<Node>;

/// A value, a list or a mapping, which knows where it was written. A reference to one lasts until that node, or one
/// that holds it, is erased or replaced.
class Node {
 public:
  enum class Kind : uint8_t { null, scalar, list, mapping };

  Node() = default;
  Node(Kind kind, std::shared_ptr<const NodeFile> file, int line, std::string text = "", bool quoted = false);
  static Node list(Nodes items = {});
  static Node mapping();
  static Node of(const std::string& text);
  static Node of(const char* text) { return of(std::string(text)); }
  static Node of(double number);
  static Node of(uint64_t count);
  static Node of(uint32_t count) { return of(uint64_t{count}); }
  static Node of(bool flag);
  static Node of(const std::vector<double>& numbers);
  static Node of(Node node) { return node; }

  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind_ == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::list; }
  [[nodiscard]] bool is_mapping() const { return kind_ == Kind::mapping; }
  /// `null` or `~`, as against a value that was left out.
  [[nodiscard]] bool says_null() const { return is_null() && !text_.empty(); }
  [[nodiscard]] bool is_quoted() const { return quoted_; }
  [[nodiscard]] bool is_from_table() const { return file_ != nullptr && file_->is_table; }
  /// The key this value stands under; an item of a list has the list's.
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] Location where() const;
  /// Throws InputError: `file:line: key: cause`.
  [[noreturn]] void fail(const std::string& cause) const;

  /// Requires a mapping (or nothing) with no keys but these. Call it before reading any of them.
  void allow(const std::vector<std::string>& keys) const;
  /// Null if the key is absent.
  [[nodiscard]] const Node* find(std::string_view key) const;
  [[nodiscard]] Node* find(std::string_view key);
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] const Node& at(std::string_view key) const;
  /// The items of a list, or the values of a mapping; none for an empty value.
  [[nodiscard]] const Nodes& items() const;
  [[nodiscard]] const Nodes& entries() const;
  /// The items of a list, or a single value as a list of one.
  [[nodiscard]] Nodes one_or_more() const { return is_scalar() ? Nodes{*this} : items(); }
  [[nodiscard]] const Nodes& children() const { return children_; }
  [[nodiscard]] Nodes& children() { return children_; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number(const Range& range = {}) const;
  /// A whole number, which may be written as `1e8`.
  [[nodiscard]] uint64_t count(uint64_t min, uint64_t max) const;
  [[nodiscard]] uint64_t count(CountRange range) const { return count(range.min, range.max); }
  [[nodiscard]] bool flag() const;
  /// The index of the value among `names`, in any letter case.
  [[nodiscard]] size_t choice(const std::vector<std::string>& names) const;
  /// A list of exactly `size` numbers.
  [[nodiscard]] std::vector<double> numbers(size_t size, const Range& range) const;
  /// The absolute path of the existing file that the value names.
  [[nodiscard]] std::filesystem::path file() const;

  // Each of these leaves `value` as it is if the key is absent.
  void read(std::string_view key, double& value, const Range& range) const;
  void read(std::string_view key, std::optional<double>& value, const Range& range) const;
  void read(std::string_view key, bool& value) const;
  void read(std::string_view key, std::string& value) const;
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  void read(std::string_view key, Integer& value, uint64_t min, uint64_t max) const {
    if (const Node* node = find(key)) value = static_cast<Integer>(node->count(min, max));
  }
  /// `names` are in the order of the enumerators.
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  void read(std::string_view key, Enum& value, const std::vector<std::string>& names) const {
    if (const Node* node = find(key)) value = static_cast<Enum>(node->choice(names));
  }

  /// Adds or replaces a key; an empty value becomes a mapping.
  template <class Value>
  Node& set(const std::string& key, Value value) {
    put(key, of(std::move(value)));
    return *this;
  }
  /// Changes a single value, which stays where it was written.
  void set_text(std::string text) { text_ = std::move(text); }
  /// Adds a key without looking for an earlier one.
  void append(std::string key, Node value);
  void erase(std::string_view key);
  /// Takes over the keys of `defaults` that are absent here, also within mappings that both have.
  void fill_from(const Node& defaults);

 private:
  void put(const std::string& key, Node value);
  void set_key(std::string key);
  [[noreturn]] void fail_expecting(const std::string& wanted) const;

  Kind kind_ = Kind::null;
  bool quoted_ = false;
  int line_ = 0;
  std::shared_ptr<const NodeFile> file_;
  std::string key_, text_;
  Nodes children_;
};

/// Parses the bytes of a file, in any encoding that decode_text() knows.
Node parse_yaml(const std::string& bytes, const std::string& name, const std::filesystem::path& folder = {});
/// Hands `read` the tree of a file that a person has typed. Web pages and word processors put curly quotes and no-break
/// spaces in place of plain ones, so an InputError also names the first that stands where a key or a value begins.
void read_typed_yaml(const std::string& bytes, const std::string& name, const std::filesystem::path& folder,
                     const std::function<void(Node)>& read);
/// Parses what stands in no file, and so on no line.
Node parse_yaml_value(std::string_view text, const std::shared_ptr<const NodeFile>& file);
Node load_yaml(const std::filesystem::path& file);

/// Whether two trees say the same, whatever the order of keys and the spelling of numbers.
bool says_the_same(const Node& a, const Node& b);

std::string to_json(const Node& node);
std::string to_yaml(const Node& node);

}  // namespace rfsim
