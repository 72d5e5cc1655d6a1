#pragma once
// Heavy: for .cpp files only.

#include <pugixml.hpp>

#include "base/text.hpp"

namespace rfsim {

/// Throws InputError, with the line, if the text is not XML.
inline void parse_xml(const std::string& text, const std::string& name, pugi::xml_document& document) {
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (result) return;
  throw InputError(location_after(std::string_view(text).substr(0, result.offset), {name, 1}),
                   std::string("not valid XML: ") + result.description());
}

}  // namespace rfsim
