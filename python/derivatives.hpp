#pragma once

#include <nanobind/nanobind.h>

#include "rfsim/job.hpp"

namespace rfsim {

/// Derivatives by keys of a scene, each of which may stand for several parameters.
struct KeyedGradients {
  Outcome outcome;
  std::vector<LinkSlopes> links;
  std::vector<Parameter> parameters;
  std::vector<uint32_t> key_of;  ///< By parameter.
  std::vector<size_t> weights;   ///< By key: how many it has, or 0 for one number.
};

/// In the simulator's scene.
KeyedGradients differentiate_by_keys(Simulator& simulator, const FoundPaths& paths,
                                     const std::vector<std::string>& keys, const SolveControl& control);

/// `Gradients` and `with_material_values`.
void bind_derivatives(nanobind::module_& module);

}  // namespace rfsim
