#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "rfsim/job.hpp"

namespace rfsim {

using Json = nlohmann::ordered_json;

/// What summary.json holds, but for the list of files.
Json summary_of(const Outcome& outcome);

/// The scene that repeats an outcome. Random receivers stay a request, so that they follow later changes to it.
Scene scene_to_repeat(const Outcome& outcome);

Json timings_json(const Timings& timings);

/// Bytes that are not UTF-8, as in a file name, are replaced. A negative indent gives one line.
std::string json_text(const Json& json, int indent);

/// The summary as JSON text, for callers that do without the JSON library.
std::string summary_text(const Outcome& outcome);

/// Rounded so that it prints short.
double rounded(double value, int decimals);

}  // namespace rfsim
