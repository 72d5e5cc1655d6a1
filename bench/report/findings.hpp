#pragma once
// A sweep in words and tables.

#include <string>
#include <vector>

#include "bench/model/model.hpp"

namespace rfsim::bench {

/// Plain sentences. Those that rest on the model begin with "Predicted".
std::vector<std::string> findings(const Record& record, const Model& model);

}  // namespace rfsim::bench
