#include "sim/paths/slopes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "geometry/parallel.hpp"
#include "sim/physics/material.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

using ParameterKind = Parameter::Kind;

SlabSlope slab_slope(const Material& material, ParameterKind kind, double frequency_hz) {
  if (kind == ParameterKind::scattering) return {.scattering = 1};
  if (material.loss_db) {
    throw InputError(fmt::format("material {} is given by its loss; for derivatives, give it a conductivity instead",
                                 in_quotes(material.name)));
  }
  if (kind == ParameterKind::permittivity) return {.permittivity = {1, 0}};
  if (kind == ParameterKind::conductivity) {
    Material unit = material;
    unit.conductivity = 1;
    return {.permittivity = {0, relative_permittivity(unit, frequency_hz).imag()}};
  }
  return {.thickness_rad = 2 * kPi<double> * frequency_hz / kSpeedOfLight};
}

ParameterEffect material_effect(const Scene& scene, const Parameter& parameter, double frequency_hz) {
  const Material& material = scene.materials[parameter.index];
  const bool is_of_layer = !material.layers.empty() && parameter.kind != ParameterKind::scattering;
  if (!is_of_layer && parameter.layer == kNone)
    return {.slab = slab_slope(material, parameter.kind, frequency_hz), .material = parameter.index};
  if (!is_of_layer || parameter.layer >= material.layers.size() || is_facade(material, scene.buildings)) {
    throw InputError(
        fmt::format("material {} has {} layers; a wall that is no facade has derivatives by its scattering, and by "
                    "layers.N.permittivity, conductivity and thickness, with N from 0",
                    in_quotes(material.name), material.layers.size()));
  }
  return {.slab = slab_slope(material.layers[parameter.layer], parameter.kind, frequency_hz),
          .material = first_layer_of(scene.materials, parameter.index) + parameter.layer};
}

/// For one degree.
Vec3d axis_of_turn(const Antenna& antenna, ParameterKind kind) {
  Antenna unrolled;
  unrolled.azimuth_deg = antenna.azimuth_deg;
  unrolled.downtilt_deg = antenna.downtilt_deg;
  const AntennaModel frame = antenna_model(unrolled, nullptr);
  const Vec3f axis =
      kind == ParameterKind::azimuth ? Vec3f{0, 0, -1} : (kind == ParameterKind::downtilt ? frame.left : frame.forward);
  return axis.as<double>() * (kPi<double> / 180);
}

ParameterEffect effect_of(const Scene& scene, const Parameter& parameter, double frequency_hz) {
  const auto [owner, index, kind, layer] = parameter;
  const bool of_receiver = owner == Parameter::Owner::receiver;
  const bool of_material = owner == Parameter::Owner::material;
  const size_t owners =
      of_material ? scene.materials.size() : (of_receiver ? scene.receivers.size() : scene.transmitters.size());
  if (index >= owners || of_material != (kind <= ParameterKind::scattering))
    throw InputError("the scene does not have one of the parameters");
  if (of_material) return material_effect(scene, parameter, frequency_hz);
  const Device& device = of_receiver ? scene.receivers[index] : scene.transmitters[index];
  if (kind != ParameterKind::weights)
    return {.axis = axis_of_turn(device.antenna, kind), .turns_receiver = of_receiver};
  if (of_receiver) throw InputError(fmt::format("the weights of receiver {} act on no result", in_quotes(device.name)));
  if (device.antenna.weights.empty())
    throw InputError(fmt::format("transmitter {} has no weights; give it some to start from", in_quotes(device.name)));
  return {};
}

/// What one of the transmitter's ports brings to the receiver's, as its share of the path's gain without a beam.
double share_of_port(const EvaluatedPath& path, const AntennaModel& antenna, uint32_t port) {
  return (norm(path.ports[port].as<double>()) + norm(path.ports[2 + port].as<double>())) / antenna.ports;
}

double gain_with_beam(const EvaluatedPath& path, const AntennaModel& beam) {
  double gain = 0;
  for (uint32_t port = 0; port < beam.ports; ++port)
    gain += share_of_port(path, beam, port) * norm(array_factor(beam, path.departure.as<double>(), port));
  return gain;
}

/// Of a link's gain, over that gain. The array's factor is the sum of weight times phasor, over the weights' norm.
std::vector<std::complex<double>> weight_slopes(const Antenna& antenna, const AntennaModel& model,
                                                std::span<const EvaluatedPath> evaluated,
                                                const std::vector<KeptPath>& kept, double gain) {
  const double scale = weight_scale(antenna.weights, antenna.array);
  const double sets = static_cast<double>(antenna.weights.size()) / model.elements();
  std::vector<std::complex<double>> slopes(antenna.weights.size());
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = antenna.weights[i] * (-2 * square(scale) / sets);
  for (const KeptPath& each : kept) {
    const EvaluatedPath& path = evaluated[each.found];
    const Vec3d departure = path.departure.as<double>();
    for (uint32_t port = 0; port < model.ports; ++port) {
      const Complex<double> pull =
          array_factor(model, departure, port) * (2 * scale * share_of_port(path, model, port) / gain);
      for (uint32_t element = 0; element < model.elements(); ++element) {
        const Complex<double> part = pull * phasor(-element_phase(model, departure, element));
        slopes[port * model.port_stride / 2 + element] += std::complex(part.re, part.im);
      }
    }
  }
  return slopes;
}

/// The items of one kind for a batch, in the order of its targets and their kept paths, with their results.
struct SlopeList {
  std::vector<SlopeItem> items;
  std::vector<size_t> starts;  ///< By target, and one more.
  std::vector<PortSlopes> slopes{};

  template <class AddItems>
  SlopeList(const PrunedBatch& batch, const AddItems& add_items) : starts(batch.links.size() + 1) {
    std::vector<std::vector<SlopeItem>> by_target(batch.links.size());
    const auto list = [&](size_t target) {
      for (const KeptPath& kept : batch.kept[target]) add_items(target, kept.found, by_target[target]);
    };
    parallel_each(by_target.size(), list, 16);
    for (size_t target = 0; target < by_target.size(); ++target) {
      items.insert(items.end(), by_target[target].begin(), by_target[target].end());
      starts[target + 1] = items.size();
    }
  }
};

/// Adds a target's part of a list to its link: to its paths, and to the slopes of its linear gain.
void add_slopes(const SlopeList& list, const PrunedBatch& batch, size_t target, const AntennaModel& beam,
                const std::vector<ParameterEffect>& effects, std::map<uint32_t, double>& of_gain, LinkSlopes& link) {
  auto kept = batch.kept[target].begin();
  for (size_t i = list.starts[target]; i < list.starts[target + 1]; ++i) {
    const auto [path, parameter] = list.items[i];
    const ParameterEffect& effect = effects[parameter];
    of_gain[parameter] +=
        gain_slope(batch.evaluated[path], list.slopes[i], beam, effect.turns_receiver ? Vec3d{} : effect.axis);
    while (kept->found != path) ++kept;
    if (kept->place == kNone) continue;
    PathSlope& slope = link.paths.emplace_back(PathSlope{kept->place, parameter});
    for (size_t port = 0; port < slope.ports.size(); ++port)
      slope.ports[port] = std::complex(list.slopes[i].of[port].re, list.slopes[i].of[port].im) * kept->scale;
  }
}

}  // namespace

std::vector<ParameterEffect> effects_of(const Scene& scene, const std::vector<Parameter>& parameters,
                                        double frequency_hz) {
  std::vector<ParameterEffect> effects;
  effects.reserve(parameters.size());
  for (const Parameter& parameter : parameters) effects.push_back(effect_of(scene, parameter, frequency_hz));
  return effects;
}

MaterialParameters::MaterialParameters(const Scene& scene, World& world, const std::vector<Parameter>& parameters)
    : geometry_(world.geometry()),
      edges_(scene.solver.diffraction ? &world.host_edges() : nullptr),
      of_material_(scene.materials.size()) {
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].owner == Parameter::Owner::material && parameters[i].index < of_material_.size())
      of_material_[parameters[i].index].push_back(i);
  }
}

void MaterialParameters::add_items(const PathList& list, uint32_t index, std::vector<SlopeItem>& items) const {
  const FoundPath& path = list.paths[index];
  const auto first = std::ssize(items);
  const auto add_material = [&](uint32_t material) {
    for (const uint32_t parameter : of_material_[material]) {
      const auto is_it = [&](const SlopeItem& item) { return item.parameter == parameter; };
      if (std::none_of(items.begin() + first, items.end(), is_it)) items.push_back({index, parameter});
    }
  };
  for (const Joint& joint : path.joints) {
    if (joint.edge == kNone) continue;
    for (const uint32_t material : edges_->edges[joint.edge].material) add_material(material);
  }
  for (const Interaction& vertex : std::span(list.vertices).subspan(path.first_vertex, path.vertex_count)) {
    if (vertex.face != kNone) add_material(geometry_.faces[vertex.face].material);
  }
  if (path.kind != PathKind::echo || edges_ == nullptr) return;
  const uint32_t face = list.vertices[path.first_vertex + path.joints[0].vertex].face;
  const Body& body = *edges_->bodies.on_patch(geometry_.patch_of[face]);
  for (const Facet& facet : std::span(edges_->bodies.facets).subspan(body.first_facet, body.facet_count))
    add_material(facet.material);
}

double gain_slope(const EvaluatedPath& path, const PortSlopes& slopes, const AntennaModel& beam, Vec3d axis) {
  double sum = 0;
  for (uint32_t port = 0; port < beam.ports; ++port) {
    const Dual array = norm(array_factor(beam, seen_while_turning(path.departure.as<double>(), axis), port));
    double of_power = 0;
    for (const uint32_t i : {port, 2 + port})
      of_power += 2 * (conj(path.ports[i].as<double>()) * slopes.of[i].as<double>()).re;
    sum += (array * Dual(share_of_port(path, beam, port), of_power / beam.ports)).slope;
  }
  return sum;
}

SlopeFinder::SlopeFinder(const Scene& scene, World& world, std::vector<Parameter> parameters)
    : scene_(scene),
      world_(world),
      parameters_(std::move(parameters)),
      materials_(scene, world, parameters_),
      links_(scene.transmitters.size() * scene.receivers.size()) {
  for (uint32_t i = 0; i < parameters_.size(); ++i) {
    const auto [owner, index, kind, layer] = parameters_[i];
    if (owner == Parameter::Owner::material) continue;
    auto& lists = owner == Parameter::Owner::receiver
                      ? of_receiver_
                      : (kind == ParameterKind::weights ? weights_of_ : of_transmitter_);
    lists[index].push_back(i);
  }
}

void SlopeFinder::add(const PrunedBatch& batch) {
  const uint32_t sender = batch.found.transmitter;
  const Transmitter& transmitter = scene_.transmitters[sender];
  const std::vector<ParameterEffect> effects = effects_of(scene_, parameters_, transmitter.frequency_hz);
  const std::vector<uint32_t>&turns = of_transmitter_[sender], &weights = weights_of_[sender];
  std::vector<SlopeList> lists;
  world_.backend().with_threads([&] {
    lists.emplace_back(batch, [&](size_t /*target*/, uint32_t path, std::vector<SlopeItem>& items) {
      materials_.add_items(batch.found.list, path, items);
    });
    lists.emplace_back(batch, [&](size_t target, uint32_t path, std::vector<SlopeItem>& items) {
      for (const uint32_t parameter : turns) items.push_back({path, parameter});
      if (const auto own = of_receiver_.find(batch.found.targets[target].receiver); own != of_receiver_.end()) {
        for (const uint32_t parameter : own->second) items.push_back({path, parameter});
      }
    });
  });
  for (SlopeList& list : lists) list.slopes = batch.evaluator.slopes(list.items, effects);

  const HostAntenna antenna(transmitter.antenna);
  const auto finish = [&](size_t target) {
    constexpr double kDbPerUnit = 4.342944819032518;
    const Link& link = *batch.links[target];
    LinkSlopes& slopes = links_[link.transmitter * scene_.receivers.size() + link.receiver];
    const AntennaModel& beam = antenna.model(link.beam);
    std::map<uint32_t, double> of_gain;
    for (const SlopeList& list : lists) add_slopes(list, batch, target, beam, effects, of_gain, slopes);
    double gain = 0;
    for (const KeptPath& kept : batch.kept[target]) gain += gain_with_beam(batch.evaluated[kept.found], beam);
    if (!(gain > 0)) return;
    for (const auto& [parameter, slope] : of_gain) slopes.gain.push_back({parameter, 0, kDbPerUnit * slope / gain});
    for (const uint32_t parameter : weights) {
      const auto by_weight = weight_slopes(transmitter.antenna, beam, batch.evaluated, batch.kept[target], gain);
      for (uint32_t i = 0; i < by_weight.size(); ++i) slopes.gain.push_back({parameter, i, kDbPerUnit * by_weight[i]});
    }
  };
  world_.backend().with_threads([&] { parallel_each(batch.links.size(), finish, 8); });
}

}  // namespace rfsim
