#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "rfsim/error.hpp"

namespace rfsim {

/// The file that a user's text names, relative to `folder`. Backslashes and other letter case, which work on
/// Windows, work here. Throws InputError at `where`, with the nearest name, if there is none.
std::filesystem::path find_file(const std::string& name, const std::filesystem::path& folder, const Location& where);

/// Throws InputError unless this is an ordinary file that holds data, and at most `most_bytes` of it.
uint64_t checked_file_size(const std::filesystem::path& file, uint64_t most_bytes);

std::string read_bytes(const std::filesystem::path& file, uint64_t most_bytes);

/// The first bytes of a file, to tell its format by.
std::string read_start(const std::filesystem::path& file, size_t bytes);

/// A file's text as decode_text() gives it.
std::string read_text(const std::filesystem::path& file, uint64_t most_bytes);

/// Also by another name, as through a link. False for a file that is not there.
bool is_among(const std::filesystem::path& file, const std::vector<std::filesystem::path>& files);

/// In lower case, with the dot.
std::string extension_of(const std::filesystem::path& file);

}  // namespace rfsim
