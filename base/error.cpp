#include "rfsim/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rfsim {

std::string Location::describe(const std::string& message) const {
  if (file.empty()) return message;
  return file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + message;
}

Warning Warning::counting(std::string kind, Tally tally) {
  std::string message = fmt::format(fmt::runtime(tally.wording), tally.count, tally.worst);
  return {std::move(kind), {}, std::move(message), std::move(tally)};
}

void Warnings::add(Warning warning) {
  by_text_.insert_or_assign(emplace_back(warning.text()), std::move(warning));
}

void Warnings::add(std::string kind, Location where, std::string message) {
  add({std::move(kind), std::move(where), std::move(message)});
}

void Warnings::append(const Warnings& more) {
  for (Warning& warning : more.details()) add(std::move(warning));
}

void Warnings::merge(const Warnings& more) {
  std::vector<Warning> all = details();
  for (const Warning& warning : more.details()) {
    const auto known = std::ranges::find_if(all, [&](const Warning& other) {
      return warning.tally ? other.tally && other.tally->wording == warning.tally->wording
                           : other.text() == warning.text();
    });
    if (known == all.end()) {
      all.push_back(warning);
    } else if (const auto& a = known->tally, &b = warning.tally; a && b) {
      *known = Warning::counting(warning.kind, {a->wording, a->count + b->count, std::max(a->worst, b->worst)});
    }
  }
  *this = {};
  for (Warning& warning : all) add(std::move(warning));
}

std::vector<Warning> Warnings::details() const {
  std::vector<Warning> all;
  all.reserve(size());
  for (const std::string& text : *this) {
    const auto known = by_text_.find(text);
    Warning& warning = all.emplace_back();
    if (known != by_text_.end()) {
      warning = known->second;
    } else {
      warning.kind = "other";
      warning.message = text;
    }
  }
  return all;
}

}  // namespace rfsim
