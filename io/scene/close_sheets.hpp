#pragma once
// Thin sheets that are drawn a few millimetres apart, as the panes of a window. Rays take faces within 1 cm of each
// other for one wall, so these are made one sheet with their layers.

#include "rfsim/scene.hpp"

namespace rfsim {

/// Changes the scene's mesh, and adds materials, only where it finds such sheets. A mesh that comes out as `earlier` is
/// that one, which spares a simulator its preparing.
void join_close_sheets(Scene& scene, const std::shared_ptr<const Mesh>& earlier);

/// Whether a material was made so. Each of its sheets is then a layer with the name of that sheet's material.
inline bool is_of_joined_sheets(const Material& material) {
  return !material.layers.empty() && !material.layers.front().name.empty();
}

}  // namespace rfsim
