#include "io/document/yaml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/files.hpp"
#include "base/number.hpp"
#include "base/text.hpp"

namespace rfsim {
namespace {

/// For a bare frequency that would be in range with a larger unit.
std::string missing_unit_hint(const TypedNumber& number, const Range& range) {
  if (range.unit != Unit::hertz || !number.unit.empty() || number.value >= range.min) return "";
  std::string hint;
  for (const char* unit : {"GHz", "MHz", "kHz"}) {
    const double value = convert(number.value, unit, Unit::hertz).value_or(0);
    if (value < range.min || value > range.max) continue;
    hint += fmt::format("{}'{:g} {}'", hint.empty() ? "" : " or ", number.value, unit);
  }
  return hint.empty() ? "" : "; a bare number is in Hz: did you mean " + hint + "?";
}

}  // namespace

Node::Node(Kind kind, std::shared_ptr<const NodeFile> file, int line, std::string text, bool quoted)
    : kind_(kind), quoted_(quoted), line_(line), file_(std::move(file)), text_(std::move(text)) {}

Node Node::list(Nodes items) {
  Node node(Kind::list, nullptr, 0);
  node.children_ = std::move(items);
  return node;
}

Node Node::mapping() {
  return {Kind::mapping, nullptr, 0};
}

Node Node::of(const std::string& text) {
  return {Kind::scalar, nullptr, 0, text, true};
}

Node Node::of(double number) {
  return {Kind::scalar, nullptr, 0, std::isinf(number) && number > 0 ? ".inf" : fmt::format("{}", number)};
}

Node Node::of(uint64_t count) {
  return {Kind::scalar, nullptr, 0, std::to_string(count)};
}

Node Node::of(bool flag) {
  return {Kind::scalar, nullptr, 0, flag ? "true" : "false"};
}

Node Node::of(const std::vector<double>& numbers) {
  Node node = list();
  for (const double number : numbers) node.children_.push_back(of(number));
  return node;
}

Location Node::where() const {
  return {file_ ? file_->name : "", line_};
}

void Node::fail(const std::string& cause) const {
  throw InputError(where(), key_.empty() ? cause : key_ + ": " + cause);
}

void Node::fail_expecting(const std::string& wanted) const {
  if (is_null()) fail("the value is missing; expected " + wanted);
  const std::string found = is_scalar() ? in_quotes(text_) : (is_list() ? "a list" : "keys with values");
  fail(fmt::format("expected {}, found {}", wanted, found));
}

void Node::allow(const std::vector<std::string>& keys) const {
  if (!is_mapping() && !is_null()) fail_expecting("keys with values (" + listed(keys) + ")");
  for (const Node& entry : children_) {
    if (std::find(keys.begin(), keys.end(), entry.key_) != keys.end()) continue;
    std::string hint = suggestion(entry.key_, keys);
    if (entry.key_.find(':') != std::string::npos) hint = "; put a space after the colon.";
    if (entry.key_.find("\u00A0") != std::string::npos) hint = "; it holds a no-break space.";
    if (entry.is_null() && parse_typed_number(entry.key_)) hint = "; write decimals with a point, not a comma.";
    throw InputError(entry.where(),
                     fmt::format("unknown key {}{}{} Allowed here: {}", in_quotes(entry.key_),
                                 key_.empty() ? "" : " in " + key_, hint.empty() ? "." : hint, listed(keys)));
  }
}

const Node* Node::find(std::string_view key) const {
  if (!is_mapping()) return nullptr;
  const auto found = std::find_if(children_.begin(), children_.end(), [&](const Node& n) { return n.key_ == key; });
  return found == children_.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view key) {
  return const_cast<Node*>(std::as_const(*this).find(key));
}

const Node& Node::at(std::string_view key) const {
  const Node* node = find(key);
  if (node == nullptr) fail(fmt::format("'{}' is missing", key));
  return *node;
}

const Nodes& Node::items() const {
  if (!is_list() && !is_null()) fail_expecting("a list (each item starts with '- ')");
  return children_;
}

const Nodes& Node::entries() const {
  if (!is_mapping() && !is_null()) fail_expecting("names with values");
  return children_;
}

const std::string& Node::text() const {
  if (!is_scalar()) fail_expecting("one value");
  return text_;
}

double Node::number(const Range& range) const {
  if (!is_scalar()) fail_expecting("a number");
  if (std::isinf(range.max) && text_.size() < 10) {
    const std::string word = lower_case(text_);
    if (word == ".inf" || word == "inf" || word == "infinity") return range.max;
  }
  const auto typed = parse_typed_number(text_);
  if (!typed) fail_expecting("a number");
  if (typed->ambiguous) {
    fail(fmt::format("the comma in {} could mark decimals or thousands; write {} or {}", in_quotes(text_),
                     replace_all(text_, ",", "."), replace_all(text_, ",", "")));
  }
  const auto value = convert(typed->value, typed->unit, range.unit);
  if (!value && range.unit == Unit::none) fail_expecting("a number without a unit");
  if (!value) {
    fail(fmt::format("unknown unit {} in {}; the units here are {}", in_quotes(typed->unit), in_quotes(text_),
                     listed(unit_names(range.unit))));
  }
  if (!range.holds(*value)) {
    fail(fmt::format("{} is out of range: it must be {}{}", in_quotes(text_), range.text(),
                     missing_unit_hint(*typed, range)));
  }
  return *value + 0.0;  // Turns -0 into 0, as writing the scene would.
}

uint64_t Node::count(uint64_t min, uint64_t max) const {
  if (!is_scalar()) fail_expecting("a whole number");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), value);
  bool fits = true;
  if (error != std::errc() || end != text_.data() + text_.size()) {
    const double real = number();
    if (real != std::floor(real)) fail_expecting("a whole number");
    fits = real >= 0 && real < 0x1p64;
    value = fits ? static_cast<uint64_t>(real) : 0;
  }
  if (!fits || value < min || value > max) {
    fail(fmt::format("{} is out of range: it must be {}", in_quotes(text_), CountRange{min, max}.text()));
  }
  return value;
}

bool Node::flag() const {
  const std::string word = lower_case(trimmed(text_));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail_expecting("true or false");
}

size_t Node::choice(const std::vector<std::string>& names) const {
  if (!is_scalar()) fail_expecting("one of " + listed(names));
  const std::string word = lower_case(trimmed(text_));
  for (size_t i = 0; i < names.size(); ++i) {
    if (lower_case(names[i]) == word) return i;
  }
  fail(fmt::format("{} is not one of {}{}", in_quotes(text_), listed(names), suggestion(text_, names)));
}

std::vector<double> Node::numbers(size_t size, const Range& range) const {
  if (!is_list()) fail_expecting(fmt::format("a list of {} numbers in [ ]", size));
  if (children_.size() != size) {
    fail(fmt::format("expected {} numbers, found {}{}", size, children_.size(),
                     children_.size() > size ? "; decimals take a point, not a comma" : ""));
  }
  std::vector<double> values;
  values.reserve(size);
  for (const Node& item : children_) values.push_back(item.number(range));
  return values;
}

std::filesystem::path Node::file() const {
  const auto found = find_file(text(), file_ ? file_->folder : std::filesystem::path(), where());
  // The folder is resolved, since `..` after a link leads elsewhere; the name stays, since it tells the format.
  return std::filesystem::weakly_canonical(std::filesystem::absolute(found).parent_path()) / found.filename();
}

void Node::read(std::string_view key, double& value, const Range& range) const {
  if (const Node* node = find(key)) value = node->number(range);
}

void Node::read(std::string_view key, std::optional<double>& value, const Range& range) const {
  const Node* node = find(key);
  if (node != nullptr && !node->is_null()) value = node->number(range);
}

void Node::read(std::string_view key, bool& value) const {
  if (const Node* node = find(key)) value = node->flag();
}

void Node::read(std::string_view key, std::string& value) const {
  if (const Node* node = find(key)) value = node->text();
}

void Node::set_key(std::string key) {
  // Keys appear in messages and are copied to every item, so only so much of one is passed down.
  if (is_list()) {
    for (Node& item : children_) item.set_key(key.substr(0, 32));
  }
  key_ = std::move(key);
}

void Node::append(std::string key, Node value) {
  if (is_null()) kind_ = Kind::mapping;
  if (!value.file_) {
    value.file_ = file_;
    value.line_ = line_;
  }
  value.set_key(std::move(key));
  children_.push_back(std::move(value));
}

void Node::put(const std::string& key, Node value) {
  if (!is_mapping() && !is_null()) fail_expecting("keys with values");
  append(key, std::move(value));
  if (Node* first = find(key); first != &children_.back()) {
    *first = std::move(children_.back());
    children_.pop_back();
  }
}

void Node::erase(std::string_view key) {
  std::erase_if(children_, [&](const Node& entry) { return entry.key_ == key; });
}

void Node::fill_from(const Node& defaults) {
  for (const Node& entry : defaults.entries()) {
    Node* own = find(entry.key_);
    if (own == nullptr || (own->is_null() && entry.is_mapping())) {
      put(entry.key_, entry);
    } else if (own->is_mapping() && entry.is_mapping()) {
      own->fill_from(entry);
    }
  }
}

bool says_the_same(const Node& a, const Node& b) {
  if (a.is_scalar() || b.is_scalar()) {
    if (!a.is_scalar() || !b.is_scalar()) return false;
    const auto number = parse_real(a.text());
    return a.text() == b.text() || (number && std::abs(*number) < 0x1p53 && number == parse_real(b.text()));
  }
  if (a.is_list() != b.is_list() || a.children().size() != b.children().size()) return false;
  const bool ordered = a.is_list() || a.key() == "materials";  // The first pattern that fits wins.
  auto next = b.children().begin();
  for (const Node& child : a.children()) {
    const Node* other = ordered ? &*next++ : b.find(child.key());
    if (other == nullptr || (a.is_mapping() && other->key() != child.key()) || !says_the_same(child, *other))
      return false;
  }
  return true;
}

}  // namespace rfsim
