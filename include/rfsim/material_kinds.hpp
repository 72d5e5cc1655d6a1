#pragma once
// What a geometry file, too, can say of a material.

namespace rfsim {

/// The last two are the directive and the backscattering lobe as Degli-Esposti et al. published them.
enum class ScatteringLobe { lambertian, directive, degli_esposti, backscattering };

/// What a material's faces are part of. `ground` is flat, and lies under buildings.
enum class MaterialRole { object, building, ground, terrain };

}  // namespace rfsim
