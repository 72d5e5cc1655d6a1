#include <cpl_string.h>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "io/geo/gdal/memory_file.hpp"
#include "io/geo/gdal/module.hpp"

namespace rfsim {
namespace {

std::string csv_of(OGRLayerH sheet, char decimal_mark, const Location& where) {
  std::string csv;
  GIntBig line = 1;
  for (; const GdalFeature row{OGR_L_GetNextFeature(sheet)}; ++line) {
    for (; line < std::min<GIntBig>(OGR_F_GetFID(row.get()), limits::kReceivers); ++line) csv += '\n';
    for (int i = 0; i < OGR_F_GetFieldCount(row.get()); ++i) {
      std::string cell = replace_all(replace_all(as_utf8(OGR_F_GetFieldAsString(row.get(), i)), "\r", ""), "\n", " ");
      if (decimal_mark != '.' && parse_real(cell)) cell = replace_all(cell, ".", {&decimal_mark, 1});
      csv += '"' + replace_all(cell, "\"", "\"\"") + "\"\t";
    }
    csv += '\n';
    if (csv.size() > limits::kTableFileBytes)
      throw InputError(where, "a sheet holds more text than the limit for a table");
  }
  return csv;
}

/// The numbers of rows are optional in ECMA-376, and GDAL needs them.
std::string with_rows_numbered(std::string_view sheet) {
  std::string numbered;
  int64_t row = 0;
  for (size_t at = sheet.find("<row"); at != std::string_view::npos; at = sheet.find("<row")) {
    numbered += sheet.substr(0, at + 4);
    sheet.remove_prefix(at + 4);
    if (sheet.find_first_of(" />") != 0) continue;
    const size_t own = sheet.substr(0, sheet.find('>')).find(" r=");
    if (own == std::string_view::npos) {
      numbered += fmt::format(" r=\"{}\"", ++row);
    } else {
      row = parse_integer(sheet.substr(own + 4, sheet.find_first_of("\"'", own + 4) - own - 4)).value_or(0) %
            limits::kReceivers;
    }
  }
  return numbered += sheet;
}

void copy_with_rows_numbered(const std::filesystem::path& file, const std::string& copy) {
  const std::string from = "/vsizip/" + file.string();
  const GdalOwner<char**, CSLDestroy> members(VSIReadDirRecursive(from.c_str()));
  for (char** each = members.get(); each != nullptr && *each != nullptr; ++each) {
    const std::string name = *each;
    GByte* bytes = nullptr;
    vsi_l_offset size = 0;
    if ((!name.ends_with(".xml") && !name.ends_with(".rels")) ||
        VSIIngestFile(nullptr, fmt::format("{}/{}", from, name).c_str(), &bytes, &size, limits::kTableFileBytes) == 0)
      continue;
    const GdalOwner<GByte*, VSIFree> owned(bytes);
    const std::string text = with_rows_numbered({reinterpret_cast<const char*>(bytes), size});
    const GdalOwner<VSILFILE*, VSIFCloseL> member(VSIFOpenL(fmt::format("/vsizip/{}/{}", copy, name).c_str(), "wb"));
    if (member) VSIFWriteL(text.data(), 1, text.size(), member.get());
  }
}

}  // namespace

std::vector<Sheet> GdalImplementation::read_workbook(const std::filesystem::path& file, char decimal_mark) const {
  GdalSession session;
  const Location where{file.string()};
  for (const char* option : {"OGR_XLSX_HEADERS", "OGR_ODS_HEADERS", "OGR_XLS_HEADERS"})
    session.set_option(option, "DISABLE");
  for (const char* option : {"OGR_XLSX_FIELD_TYPES", "OGR_ODS_FIELD_TYPES", "OGR_XLS_FIELD_TYPES"})
    session.set_option(option, "STRING");
  const char* const drivers[] = {"XLSX", "ODS", "XLS", nullptr};
  const MemoryFile copy(".xlsx");
  const bool is_xlsx = extension_of(file) == ".xlsx" || extension_of(file) == ".xlsm";
  if (is_xlsx) copy_with_rows_numbered(file, copy.name());
  const GdalDataset book(
      GDALOpenEx(is_xlsx ? copy.name().c_str() : file.c_str(), GDAL_OF_VECTOR, drivers, nullptr, nullptr));
  std::vector<Sheet> sheets;
  for (int i = 0; book && i < GDALDatasetGetLayerCount(book.get()); ++i) {
    OGRLayerH sheet = GDALDatasetGetLayer(book.get(), i);
    sheets.push_back({as_utf8(OGR_L_GetName(sheet)), csv_of(sheet, decimal_mark, where)});
  }
  if (sheets.empty())
    session.fail(where, "cannot be read as a workbook; tables come as .xlsx, .ods or text such as .csv");
  session.check(where);
  return sheets;
}

}  // namespace rfsim
