#include "python/derivatives.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/text.hpp"
#include "io/scene/parameter_keys.hpp"
#include "python/channels.hpp"
#include "python/numpy.hpp"
#include "sim/analysis/response_slopes.hpp"

namespace rfsim {
namespace {

/// The entries that are not zero: for each its link, its key, its weight and its value.
nb::tuple gain_entries(const KeyedGradients& gradients) {
  std::vector<int64_t> links, keys, weights;
  std::vector<std::complex<double>> values;
  for (size_t link = 0; link < gradients.links.size(); ++link) {
    for (const GainSlope& slope : gradients.links[link].gain) {
      links.push_back(static_cast<int64_t>(link));
      keys.push_back(gradients.key_of[slope.parameter]);
      weights.push_back(slope.weight);
      values.push_back(slope.db);
    }
  }
  return nb::make_tuple(numpy_owning(std::move(links)), numpy_owning(std::move(keys)), numpy_owning(std::move(weights)),
                        numpy_owning(std::move(values)));
}

std::vector<uint64_t> cir_extents(const ChannelTable& table, const ChannelSettings& channel) {
  return ResponseRequest{ResponseKind::cir, channel}.extents(ResponseShape::of(table));
}

nb::object cir_jacobian(const KeyedGradients& gradients, const ChannelTable& table, const nb::dict& keys,
                        uint32_t key) {
  const ChannelSettings channel = channel_settings(keys);
  const ResponseSlopes slopes(gradients.outcome.scene, gradients.parameters, gradients.links, table, channel);
  std::vector<std::complex<float>> values(size_of_extents(cir_extents(table, channel)));
  for (uint32_t parameter = 0; parameter < gradients.key_of.size(); ++parameter) {
    if (gradients.key_of[parameter] == key) slopes.add_jacobian(parameter, values.data());
  }
  return numpy_owning(std::move(values), cir_extents(table, channel));
}

nb::object cir_pull_back(const KeyedGradients& gradients, const ChannelTable& table, const nb::dict& keys,
                         const ArrayOf<std::complex<float>>& by_amplitudes) {
  const ChannelSettings channel = channel_settings(keys);
  if (cir_extents(table, channel) !=
      std::vector<uint64_t>(by_amplitudes.shape_ptr(), by_amplitudes.shape_ptr() + by_amplitudes.ndim()))
    throw InputError("the derivative by a response must have that response's shape");
  const std::vector<double> by_parameter =
      ResponseSlopes(gradients.outcome.scene, gradients.parameters, gradients.links, table, channel)
          .pull_back(by_amplitudes.data());
  std::vector<double> by_key(gradients.weights.size());
  for (size_t i = 0; i < by_parameter.size(); ++i) by_key[gradients.key_of[i]] += by_parameter[i];
  return numpy_owning(std::move(by_key));
}

}  // namespace

KeyedGradients differentiate_by_keys(Simulator& simulator, const FoundPaths& paths,
                                     const std::vector<std::string>& keys, const SolveControl& control) {
  KeyedGradients keyed;
  const Scene& scene = keyed.outcome.scene = simulator.scene();
  const ParameterKeys parameters(scene);
  for (const std::string& key : keys) {
    std::optional<size_t> weights;
    for (const Parameter& parameter : parameters[key]) {
      const size_t own = parameter.kind == Parameter::Kind::weights && parameter.owner == Parameter::Owner::transmitter
                             ? scene.transmitters[parameter.index].antenna.weights.size()
                             : 0;
      if (weights.value_or(own) != own)
        throw InputError(in_quotes(key) + ": these transmitters have different numbers of weights");
      weights = own;
      keyed.parameters.push_back(parameter);
      keyed.key_of.push_back(static_cast<uint32_t>(keyed.weights.size()));
    }
    keyed.weights.push_back(weights.value_or(0));
  }
  Gradients gradients = simulator.differentiate(paths, keyed.parameters, control);
  keyed.outcome.results = std::move(gradients.results);
  keyed.links = std::move(gradients.links);
  return keyed;
}

void bind_derivatives(nb::module_& module) {
  module.def("with_material_values", &with_material_values);
  nb::class_<KeyedGradients>(module, "Gradients")
      .def_ro("outcome", &KeyedGradients::outcome)
      .def_ro("weights", &KeyedGradients::weights)
      .def("gain_entries", &gain_entries)
      .def("cir_jacobian", &cir_jacobian)
      .def("cir_pull_back", &cir_pull_back);
}

}  // namespace rfsim
