#pragma once

#include "io/document/yaml.hpp"

namespace rfsim {

inline constexpr uint32_t kSceneFormatVersion = 3;

/// Makes a scene of an earlier format version one of the newest, by writing the defaults that it had as keys. No reader
/// knows of versions. Throws InputError for a version that is unknown.
void migrate(Node& root, Warnings& warnings);

}  // namespace rfsim
