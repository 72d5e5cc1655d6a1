#pragma once

#include "io/sections/device_table.hpp"
#include "io/sections/landscape.hpp"

namespace rfsim {

/// Those that a scene may give once for all its transmitters.
std::vector<std::string> common_transmitter_keys();

/// Whether `transmitters:` or `receivers:` names a table.
bool is_device_table(const Node& section);
/// The list that says the same as such a section.
Node device_table_rows(const Node& section, Warnings& warnings);

/// Of an item that gives none, in the list under `key`; nothing if that is no list of devices.
std::optional<std::string> default_device_name(std::string_view key, size_t index);

/// Reads `transmitters:`, with the common keys of `root` as defaults.
void read_transmitters(const Node& section, const Node& root, Landscape& land, Scene& scene);

/// Reads `receivers:` into the scene's receivers or its random drop.
void read_receivers(const Node& section, Landscape& land, Scene& scene);

/// Sets `transmitters:`, and each common key in which all transmitters are alike.
void write_transmitters(const std::vector<Transmitter>& transmitters, Node& root);
Node transmitter_node(const Transmitter& transmitter);
Node receiver_list_node(const std::vector<Receiver>& receivers);
Node random_drop_node(const RandomDrop& drop);

/// Of all that receiver_list_node() writes.
uint32_t checksum_of_receivers(const std::vector<Receiver>& receivers);

}  // namespace rfsim
