#pragma once

#include <string>
#include <vector>

#include "bench/record/record.hpp"

namespace rfsim::bench {

struct NamedRecord {
  std::string file, name;
  Record record;
};

/// Throws InputError unless two sweeps share some work, and all that they share is the same work.
void require_like_work(const NamedRecord& a, const NamedRecord& b);

/// Where one machine overtakes the other, along each axis.
std::vector<std::string> crossovers(const NamedRecord& a, const NamedRecord& b);

}  // namespace rfsim::bench
