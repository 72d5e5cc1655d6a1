#include "io/antenna/pattern_file.hpp"

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/antenna/reading.hpp"

namespace rfsim {
namespace {

/// Whether most lines hold one number and no more.
bool is_one_column(const std::string& text) {
  size_t single = 0, others = 0;
  LineReader lines(text);
  for (std::string_view line; lines.next(line) && lines.number() < 200;) {
    const auto values = numbers_of_line(line, 1);
    if (!values || !values->empty()) ++(values && values->size() == 1 ? single : others);
  }
  return single > 4 * others;
}

FilePattern read_splat_files(const std::filesystem::path& file, Warnings& warnings) {
  std::string texts[2];
  std::optional<PatternText> sources[2];
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path())) {
    const std::string extension = extension_of(entry);
    if (entry.path().stem() != file.stem() || (extension != ".az" && extension != ".el")) continue;
    const int which = extension == ".az" ? 0 : 1;
    texts[which] = read_text(entry, limits::kPatternFileBytes);
    sources[which].emplace(PatternText{texts[which], entry.path().string(), 0, warnings});
  }
  const auto pointer = [](const std::optional<PatternText>& source) { return source ? &*source : nullptr; };
  return parse_splat_pattern(pointer(sources[0]), pointer(sources[1]));
}

}  // namespace

const std::vector<std::string>& pattern_extensions() {
  static const std::vector<std::string> extensions{".msi", ".pln", ".adf", ".ant", ".az",
                                                   ".ffd", ".ffs", ".txt", ".csv"};
  return extensions;
}

FilePattern read_pattern_file(const std::filesystem::path& file, double frequency_hz, Warnings& warnings) {
  const std::string written = read_text(file, limits::kPatternFileBytes), extension = extension_of(file);
  if (extension == ".az" || extension == ".el") return read_splat_files(std::filesystem::absolute(file), warnings);
  const PatternText source{written, file.string(), frequency_hz, warnings};
  const std::string text = lower_case(written);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  if (has("patcut:")) return parse_nsma_pattern(source);
  if (extension == ".ffs" || has("farfield source file")) return parse_cst_fields(source);
  if (extension == ".ffd") return parse_hfss_fields(source);
  if (extension == ".msi" || extension == ".pln" || (extension != ".csv" && has("horizontal") && !has("theta")))
    return {parse_msi_pattern(source.text, source.name, source.warnings)};
  if (has("theta") && has("phi") && !(has("azimuth") && has("elevation"))) return parse_far_field_table(source);
  if (extension == ".ant" || (extension != ".csv" && is_one_column(text))) return parse_radio_mobile_pattern(source);
  if (is_gain_table(source.text)) return {parse_csv_pattern(source.text, source.name, source.warnings)};
  throw InputError(
      {source.name},
      "this is no antenna pattern that rfsim reads: MSI or Planet, NSMA (.adf), Radio Mobile (.ant), SPLAT "
      "(.az and .el), HFSS (.csv, .ffd), CST (.txt, .ffs), or a table of azimuth, elevation and gain");
}

}  // namespace rfsim
