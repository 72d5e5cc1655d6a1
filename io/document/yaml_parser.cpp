// Builds nodes from yaml-cpp's events. Its own tree keeps the first of two equal keys, ignores `<<` and has no limits.

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <bit>
#include <map>
#include <sstream>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/document/yaml.hpp"

namespace rfsim {
namespace {

[[noreturn]] void fail_nested_too_deeply(const Location& where) {
  throw InputError(where, fmt::format("values are nested more than {} deep, which is the limit", limits::kNesting));
}

/// yaml-cpp leaves out the first byte of the letters that \_ and \N stand for.
std::string with_whole_letters(std::string_view value) {
  std::string text;
  int bytes_to_come = 0;
  for (const char byte : value) {
    const int leading_ones = std::countl_one(static_cast<unsigned char>(byte));
    if (leading_ones == 1 && bytes_to_come <= 0) text += '\xC2';
    bytes_to_come = (leading_ones == 1 ? bytes_to_come : leading_ones) - 1;
    text += byte;
  }
  return text;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, std::shared_ptr<const NodeFile> file, bool numbered)
      : text_(text), file_(std::move(file)), numbered_(numbered) {}

  Node take_root() { return root_ ? std::move(*root_) : Node(Node::Kind::null, file_, 0); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp gives empty documents without end when it meets a token that it cannot place.
    if (mark.pos == document_start_) throw InputError(at(mark), "unexpected text; check the commas and brackets");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Node::Kind::null, mark, spells_null(mark) ? "null" : ""), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool quoted = tag == "!";
    if (quoted) check_quote_closes(mark);
    add(make(Node::Kind::scalar, mark, quoted ? with_whole_letters(value) : value, quoted), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw InputError(at(mark), "an alias stands inside the value that it names");
    count_copy(found->second, open_.size(), at(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::mapping, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key{};  ///< Waits for its value.
    std::map<std::string, int> key_lines{};
    Nodes merged{};
  };

  [[nodiscard]] Location at(const YAML::Mark& mark) const { return {file_->name, numbered_ ? mark.line + 1 : 0}; }

  /// A value gets the line of its key: the mark of an empty value lies on some later line.
  [[nodiscard]] Node make(Node::Kind kind, const YAML::Mark& mark, const std::string& text = "",
                          bool quoted = false) const {
    const bool keyed = !open_.empty() && open_.back().key;
    return {kind, file_, keyed ? open_.back().key->where().line : at(mark).line, text, quoted};
  }

  /// yaml-cpp reports an empty value as null too, with the mark of whatever follows it.
  [[nodiscard]] bool spells_null(const YAML::Mark& mark) const {
    std::string_view word = text_.substr(std::min<size_t>(mark.pos, text_.size()), sizeof "null");
    word = word.substr(0, word.find_first_of(" \t\r\n,]}"));
    return word == "~" || lower_case(word) == "null";
  }

  /// yaml-cpp lets the end of the text close a quote.
  void check_quote_closes(const YAML::Mark& mark) const {
    const auto start = static_cast<size_t>(mark.pos);
    if (start >= text_.size() || (text_[start] != '"' && text_[start] != '\'')) return;
    for (size_t i = start + 1; i < text_.size(); ++i) {
      if (text_[i] == text_[start]) return;
      if (text_[i] == '\\' && text_[start] == '"') ++i;
    }
    throw InputError(at(mark), "a quote is opened on this line and never closed");
  }

  void count_copy(const Node& node, size_t depth, const Location& where) {
    if (depth > limits::kNesting) fail_nested_too_deeply(where);
    copied_bytes_ += node.key().size() + (node.is_scalar() ? node.text().size() : 0);
    if (++copied_values_ > limits::kAliasValues || copied_bytes_ > limits::kAliasBytes) {
      throw InputError(where, fmt::format("anchors and aliases expand past the limit of {} values or {} bytes",
                                          limits::kAliasValues, limits::kAliasBytes));
    }
    for (const Node& child : node.children()) count_copy(child, depth + 1, where);
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() >= limits::kNesting) fail_nested_too_deeply(at(mark));
    open_.push_back({make(kind, mark), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const Node& source : done.merged) {
      for (const Node& entry : source.entries()) {
        if (done.key_lines.emplace(entry.key(), 0).second) done.node.append(entry.key(), entry);
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, 0, node.where());
      anchored_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.is_null() && (root_ || !node.says_null())) return;
      if (root_) throw InputError(node.where(), "a second YAML document starts here; only one is read");
      root_ = std::move(node);
    } else if (open_.back().node.is_list()) {
      open_.back().node.children().push_back(std::move(node));
    } else {
      add_to_mapping(open_.back(), std::move(node));
    }
  }

  static void add_to_mapping(Open& parent, Node node) {
    if (!parent.key) {
      if (!node.is_scalar()) throw InputError(node.where(), "expected a key here; check the commas and brackets");
      parent.key = std::move(node);
      return;
    }
    const Node key = std::move(*parent.key);
    parent.key.reset();
    if (key.text() == "<<" && !key.is_quoted()) {
      const Nodes sources = node.is_list() ? node.items() : Nodes{node};
      parent.merged.insert(parent.merged.end(), sources.begin(), sources.end());
      return;
    }
    const auto [first, is_new] = parent.key_lines.emplace(key.text(), key.where().line);
    if (!is_new) {
      throw InputError(key.where(),
                       fmt::format("{} is given twice, first on line {}", in_quotes(key.text()), first->second));
    }
    parent.node.append(key.text(), std::move(node));
  }

  std::string_view text_;
  std::shared_ptr<const NodeFile> file_;
  bool numbered_;
  std::optional<Node> root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchored_;
  size_t copied_values_ = 0, copied_bytes_ = 0;
  int document_start_ = -1;
};

/// yaml-cpp would buffer brackets without bound before the builder sees any of them.
void check_brackets(std::string_view text, const std::string& name) {
  constexpr size_t kSurelyTooDeep = 20 * limits::kNesting;  // Brackets in quotes and comments count here too.
  size_t depth = 0;
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    for (const char c : line) {
      if ((c == ']' || c == '}') && depth > 0) --depth;
      if ((c == '[' || c == '{') && ++depth > kSurelyTooDeep) fail_nested_too_deeply({name, lines.number()});
    }
  }
}

bool is_indented_with_tab(std::string_view text, int line_number) {
  LineReader lines(text);
  std::string_view line;
  while (lines.number() < line_number && lines.next(line)) {
  }
  return line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
}

std::string explained(const std::string& cause) {
  if (cause.find("escape") != std::string::npos || cause.find("hex") != std::string::npos) {
    return cause + "; write a path with backslashes in single quotes";
  }
  if (cause == YAML::ErrorMsg::END_OF_MAP_FLOW)
    return "a '{' on or before this line is not closed, or a comma is missing";
  if (cause == YAML::ErrorMsg::END_OF_SEQ_FLOW)
    return "a '[' on or before this line is not closed, or a comma is missing";
  if (cause == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote on or before this line is not closed";
  return cause + "; check the indentation, quotes and colons on this line and the one before";
}

Node parse_decoded(const std::string& text, const std::shared_ptr<const NodeFile>& file, bool numbered) {
  check_brackets(text, file->name);
  std::istringstream stream(text);
  TreeBuilder builder(text, file, numbered);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const Location where{file->name, numbered ? error.mark.line + 1 : 0};
    if (is_indented_with_tab(text, where.line) && !trimmed(text).starts_with('{'))
      throw InputError(where, "this line is indented with a tab; YAML needs spaces");
    throw InputError(where, "not valid YAML: " + as_utf8(explained(error.msg)));
  }
  return builder.take_root();
}

/// Names the first curly quote or no-break space that stands where a key or a value begins; empty if there is none.
std::string pasted_punctuation(std::string_view text) {
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    bool begins_value = true;
    for (; !line.empty() && line[0] != '#'; line.remove_prefix(1)) {
      if (begins_value &&
          (line.starts_with("“") || line.starts_with("„") || line.starts_with("”") || line.starts_with("‘")))
        return fmt::format("; line {} has the curly quote {}, where YAML needs a plain one", lines.number(),
                           line.substr(0, 3));
      if (begins_value && line.starts_with("\u00A0"))
        return fmt::format("; line {} has a no-break space, where YAML needs a plain one", lines.number());
      if (line[0] != ' ') begins_value = std::string_view(":-,[{").find(line[0]) != std::string_view::npos;
    }
  }
  return "";
}

}  // namespace

Node parse_yaml(const std::string& bytes, const std::string& name, const std::filesystem::path& folder) {
  if (bytes.size() > limits::kYamlFileBytes) {
    throw InputError({name}, fmt::format("the text is longer than the limit of {} MiB", limits::kYamlFileBytes >> 20));
  }
  return parse_decoded(decode_text(bytes, name), std::make_shared<NodeFile>(NodeFile{name, folder}), true);
}

void read_typed_yaml(const std::string& bytes, const std::string& name, const std::filesystem::path& folder,
                     const std::function<void(Node)>& read) {
  try {
    read(parse_yaml(bytes, name, folder));
  } catch (const InputError& error) {
    throw InputError(error.what() + pasted_punctuation(decode_text(bytes, name)));
  }
}

Node parse_yaml_value(std::string_view text, const std::shared_ptr<const NodeFile>& file) {
  return parse_decoded(as_utf8(text), file, false);
}

Node load_yaml(const std::filesystem::path& file) {
  return parse_yaml(read_bytes(file, limits::kYamlFileBytes), file.string(), file.parent_path());
}

}  // namespace rfsim
