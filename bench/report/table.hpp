#pragma once
// Figures as text, and tables that the terminal and the report both show.

#include <string>
#include <vector>

namespace rfsim::bench {

/// `950`, `1e6`, `2.5e7`: two significant digits.
std::string count_text(double count);
/// `41 us`, `3.25 ms`, `1.20 s`.
std::string time_text(double ms);
/// `24 KB`, `1.5 MB`, in powers of 1024.
std::string bytes_text(double bytes);
std::string percent_text(double share);

struct Table {
  std::string title;
  std::string note;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows{};

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string html() const;
};

/// Breaks a paragraph into lines for a terminal, indenting all but the first.
std::string wrap(const std::string& paragraph, size_t indent = 0);

}  // namespace rfsim::bench
