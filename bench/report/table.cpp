#include "bench/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/format/escape.hpp"

namespace rfsim::bench {

std::string count_text(double count) {
  if (count < 999.5) return fmt::format("{:.0f}", count);
  const int exponent = static_cast<int>(std::floor(std::log10(count / 0.995)));
  return fmt::format("{:.2g}e{}", std::max(1.0, count / std::pow(10.0, exponent)), exponent);
}

std::string time_text(double ms) {
  if (ms < 0.9995) return fmt::format("{:.0f} us", ms * 1e3);
  if (ms < 999.5) return fmt::format("{:.3g} ms", ms);
  return ms < 999.5e3 ? fmt::format("{:.3g} s", ms / 1e3) : fmt::format("{:.0f} s", ms / 1e3);
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"B", "KB", "MB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.3g} GB", bytes);
}

std::string percent_text(double share) {
  const double percent = share * 100;
  const bool fine = std::abs(percent) < 9.95 || (percent > 99 && percent < 100);
  return fmt::format("{:.{}f}%", percent, fine ? 1 : 0);
}

std::string wrap(const std::string& paragraph, size_t indent) {
  constexpr size_t kWidth = 110;
  std::istringstream words(paragraph);
  std::string text, word;
  size_t column = 0;
  while (words >> word) {
    if (column + word.size() >= kWidth) {
      text += "\n" + std::string(indent, ' ');
      column = indent;
    } else if (!text.empty()) {
      text += ' ';
      ++column;
    }
    text += word;
    column += word.size();
  }
  return text + "\n";
}

std::string Table::text() const {
  std::vector<std::vector<std::string>> lines = rows;
  lines.insert(lines.begin(), header);
  std::vector<size_t> widths(header.size());
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string out = title + "\n";
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i)
      out += fmt::format("  {:{}}", line[i], i + 1 < line.size() ? widths[i] : 1);
    out += '\n';
  }
  return out + (note.empty() ? "" : "  " + wrap(note, 2));
}

std::string Table::html() const {
  const auto line = [](const std::vector<std::string>& cells, const char* tag) {
    std::string out = "<tr>";
    for (const std::string& cell : cells) out += fmt::format("<{0}>{1}</{0}>", tag, html_text(cell));
    return out + "</tr>\n";
  };
  std::string out = fmt::format("<h3>{}</h3>\n<div class=\"scroll\"><table>\n{}", html_text(title), line(header, "th"));
  for (const auto& row : rows) out += line(row, "td");
  return out + "</table></div>\n" + (note.empty() ? "" : "<p class=\"note\">" + html_text(note) + "</p>\n");
}

}  // namespace rfsim::bench
