#pragma once
// Names come from users' files, and must stay text wherever they are written.

#include <string>
#include <string_view>

namespace rfsim {

/// A text field, quoted by RFC 4180 where needed. What a spreadsheet would run as a formula gets a leading
/// apostrophe, so this is not for numbers.
std::string csv_field(std::string_view text);

/// Text for an HTML element or a quoted attribute.
std::string html_text(std::string_view text);

/// JSON that can stand inside a <script> element, whatever its strings hold.
std::string script_safe_json(std::string_view json);

}  // namespace rfsim
