#include "base/range.hpp"

#include <fmt/core.h>

namespace rfsim {

std::string Range::text() const {
  const std::string suffix = unit == Unit::none ? "" : " " + unit_names(unit)[0];
  if (max >= Range{}.max) return fmt::format("at least {:g}{}", min, suffix);
  return fmt::format("from {:g} to {:g}{}", min, max, suffix);
}

std::string CountRange::text() const {
  return fmt::format("from {} to the limit of {}", min, max);
}

}  // namespace rfsim
