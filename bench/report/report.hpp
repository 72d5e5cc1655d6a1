#pragma once
// The files and the terminal text of a sweep.

#include <string>
#include <vector>

#include "bench/model/model.hpp"

namespace rfsim::bench {

std::string terminal_text(const Record& record, const Model& model);
std::string report_html(const Record& record, const Model& model);
std::string points_csv(const Record& record, const Model& model);
/// The record, which `read_record` reads back, and beside it what was derived from it.
std::string record_json(const Record& record, const Model& model);

/// A page that needs no other file. `body` is HTML.
std::string html_page(const std::string& title, const std::string& body);
std::string html_list(const std::vector<std::string>& sentences);
std::string text_list(const std::vector<std::string>& sentences);
/// The machine and build in one sentence.
std::string describe(const Machine& machine);

}  // namespace rfsim::bench
