#pragma once

#include <functional>

#include "io/document/yaml.hpp"

namespace rfsim {

using DeviceVisitor = std::function<void(const Node&)>;

/// The keys that `transmitters:` or `receivers:` takes where it names a table.
const std::vector<std::string>& device_table_keys();

/// Gives each row of that table in the form of an item in a list of devices.
void for_each_table_device(const Node& section, Warnings& warnings, const DeviceVisitor& visit);

}  // namespace rfsim
