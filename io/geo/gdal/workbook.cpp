#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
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

}  // namespace

std::vector<Sheet> GdalImplementation::read_workbook(const std::filesystem::path& file, char decimal_mark) const {
  GdalSession session;
  const Location where{file.string()};
  for (const char* option : {"OGR_XLSX_HEADERS", "OGR_ODS_HEADERS", "OGR_XLS_HEADERS"})
    session.set_option(option, "DISABLE");
  for (const char* option : {"OGR_XLSX_FIELD_TYPES", "OGR_ODS_FIELD_TYPES", "OGR_XLS_FIELD_TYPES"})
    session.set_option(option, "STRING");
  const char* const drivers[] = {"XLSX", "ODS", "XLS", nullptr};
  const GdalDataset book(GDALOpenEx(file.c_str(), GDAL_OF_VECTOR, drivers, nullptr, nullptr));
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
