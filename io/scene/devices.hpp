#pragma once

#include "io/scene/device_table.hpp"
#include "io/scene/landscape.hpp"

namespace rfsim {

/// Whether `transmitters:` or `receivers:` names a table.
bool is_device_table(const Node& section);
/// The list that says the same as such a section.
Node device_table_rows(const Node& section, Warnings& warnings);

/// Of an item that gives none, in the list under `key`; nothing if that is no list of devices.
std::optional<std::string> default_device_name(std::string_view key, size_t index);

/// Reads `transmitters:`, with the `frequency` and `bandwidth` of `root` as defaults.
void read_transmitters(const Node& section, const Node& root, uint32_t format_version, Landscape& land, Scene& scene);

/// Reads `receivers:` into the scene's receivers or its random drop.
void read_receivers(const Node& section, Landscape& land, Scene& scene);

/// Sets `transmitters:`, and `frequency:` and `bandwidth:` where all transmitters have the same.
void write_transmitters(const std::vector<Transmitter>& transmitters, uint32_t format_version, Node& root);
/// The technology is left out where it is the version's default.
Node transmitter_node(const Transmitter& transmitter, uint32_t format_version);
Node receiver_list_node(const std::vector<Receiver>& receivers);
Node random_drop_node(const RandomDrop& drop);

/// Of all that receiver_list_node() writes.
uint32_t checksum_of_receivers(const std::vector<Receiver>& receivers);

}  // namespace rfsim
