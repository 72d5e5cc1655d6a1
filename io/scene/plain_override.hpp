#pragma once

#include "io/scene/override.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

using MemberSetter = std::function<void(Scene&)>;

/// What sets the members that an override names, in this scene or a copy. Empty if reading the scene again might do
/// more than that, as for a file, a place or a key that bears on others. Throws InputError for a wrong value.
MemberSetter plain_setter(const Override& change, const Scene& scene);

}  // namespace rfsim
