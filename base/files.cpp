#include "base/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace rfsim {
namespace {

bool is_present(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// The entry of a folder that has this name in any letter case.
std::string entry_named(const std::string& step, const std::filesystem::path& folder, const std::string& name,
                        const Location& where) {
  const std::vector<std::string> names = names_in(folder);
  std::vector<std::string> alike;
  std::copy_if(names.begin(), names.end(), std::back_inserter(alike),
               [lower = lower_case(step)](const std::string& other) { return lower_case(other) == lower; });
  if (alike.size() == 1) return alike[0];
  if (!alike.empty()) throw InputError(where, fmt::format("{} could be any of {}", in_quotes(name), listed(alike)));
  if (name.size() > 2 && name[1] == ':') {
    throw InputError(where, fmt::format("file {} not found: it is on a Windows drive; give its place relative to "
                                        "the file that names it",
                                        in_quotes(name)));
  }
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
    throw InputError(where, fmt::format("file {} not found: between double quotes a backslash starts an escape; "
                                        "use single quotes or /",
                                        in_quotes(name)));
  }
  throw InputError(where, fmt::format("file {} not found: there is no {} in {}{}", in_quotes(name), in_quotes(step),
                                      in_quotes(folder.empty() ? "." : folder.string()), suggestion(step, names)));
}

}  // namespace

std::filesystem::path find_file(const std::string& name, const std::filesystem::path& folder, const Location& where) {
  if (name.empty()) throw InputError(where, "the file name is empty");
  if (std::filesystem::path direct = folder / name; is_present(direct)) return direct;
  const std::filesystem::path written = replace_all(trimmed(name), "\\", "/");
  std::filesystem::path found = written.is_absolute() ? written.root_path() : folder;
  for (const std::filesystem::path& step : written.relative_path()) {
    found /= is_present(found / step) ? step.string() : entry_named(step.string(), found, name, where);
  }
  return found;
}

uint64_t checked_file_size(const std::filesystem::path& file, uint64_t most_bytes) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(file, error);
  const Location where{file.string()};
  if (error == std::errc::not_supported) throw InputError(where, "this is not an ordinary file");
  if (error) throw InputError(where, "cannot be read: " + error.message());
  if (size == 0) throw InputError(where, "the file is empty");
  if (size > most_bytes) {
    throw InputError(
        where, fmt::format("the file has {} MiB; the limit for its kind is {} MiB", size >> 20, most_bytes >> 20));
  }
  return size;
}

std::string read_start(const std::filesystem::path& file, size_t bytes) {
  const auto close = [](FILE* open) { std::fclose(open); };
  const std::unique_ptr<FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  std::string data(bytes, '\0');
  if (stream) data.resize(std::fread(data.data(), 1, bytes, stream.get()));
  if (!stream || std::ferror(stream.get()) != 0) {
    throw InputError({file.string()}, "cannot be read: " + std::generic_category().message(errno));
  }
  if (data.starts_with("version https://git-lfs")) {
    throw InputError({file.string()}, "this is a Git LFS pointer, not the data; run `git lfs pull`");
  }
  return data;
}

std::string read_bytes(const std::filesystem::path& file, uint64_t most_bytes) {
  return read_start(file, checked_file_size(file, most_bytes));
}

std::string read_text(const std::filesystem::path& file, uint64_t most_bytes) {
  return decode_text(read_bytes(file, most_bytes), file.string());
}

bool is_among(const std::filesystem::path& file, const std::vector<std::filesystem::path>& files) {
  std::error_code absent;
  return std::ranges::any_of(files,
                             [&](const auto& other) { return std::filesystem::equivalent(other, file, absent); });
}

std::string extension_of(const std::filesystem::path& file) {
  return lower_case(file.extension().string());
}

}  // namespace rfsim
