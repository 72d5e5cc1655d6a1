#include <gmock/gmock.h>

#include "sim/analysis/response_slopes.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

using Owner = Parameter::Owner;
using Varied = Parameter::Kind;

/// Every mechanism, with nothing pruned or thinned, since that would step between two evaluations.
Scene scene_to_differentiate(bool facades) {
  Scene scene = quick(block_scene(), 20'000);
  SolverSettings& solver = scene.solver;
  solver.transmission = solver.diffraction = solver.over_roof = solver.scattering = true;
  solver.max_depth = 3;
  solver.receiver_rays = 128;
  solver.pruning_db = INFINITY;
  solver.paths_per_link = 100'000;
  const uint32_t brick = add_material(scene, "brick", 0.07);
  edit_mesh(scene, [&](Mesh& mesh) { mesh.add_box({22, -15, 0}, {30, 12, 9}, brick); });
  for (Material& material : scene.materials) {
    material.permittivity = relative_permittivity(material, kFrequencyHz).real();
    material.conductivity = 0.06;
    material.scattering = 0.3;
    if (facades && std::isfinite(material.thickness_m)) material.role = MaterialRole::building;
  }
  scene.materials[2].lobe = ScatteringLobe::directive;
  scene.materials[2].cross_polarization = 0.2;
  scene.transmitters[0].antenna = {.pattern = Pattern::tr38901,
                                   .sector = {},
                                   .pattern_file = {},
                                   .grid = {},
                                   .polarization = Polarization::cross,
                                   .azimuth_deg = 80,
                                   .downtilt_deg = 12,
                                   .roll_deg = 15,
                                   .array = {2, 2},
                                   .steering = {},
                                   .weights = {1, {0.5, 0.3}, {0, 1}, 0.8}};
  scene.receivers = {receiver_at({16, -2, 1.5}, Polarization::dual), receiver_at({-22, -7, 3}), receiver_at({3, 4, 2})};
  scene.receivers[0].antenna.pattern = Pattern::half_wave_dipole;
  scene.receivers[0].antenna.array = {1, 2};
  scene.receivers[0].antenna.downtilt_deg = 25;
  scene.receivers[0].velocity = {3, 0, 0};
  scene.channel = {.subcarriers = 1, .max_paths = 3000, .time_steps = 2, .sampling_frequency_hz = 100};
  return scene;
}

/// Returns the step, which suits the parameter.
double nudge(Scene& scene, const Parameter& parameter, double steps) {
  const auto add = [&](double& value, double step) {
    value += steps * step;
    return step;
  };
  if (parameter.owner == Owner::material) {
    Material& wall = scene.materials[parameter.index];
    Material& material = parameter.layer == kNone ? wall : wall.layers[parameter.layer];
    if (parameter.kind == Varied::permittivity) return add(*material.permittivity, 2e-3);
    if (parameter.kind == Varied::conductivity) return add(*material.conductivity, 1e-4);
    return parameter.kind == Varied::thickness ? add(material.thickness_m, 2e-5) : add(material.scattering, 1e-3);
  }
  Antenna& antenna =
      (parameter.owner == Owner::receiver ? scene.receivers[parameter.index] : scene.transmitters[parameter.index])
          .antenna;
  if (parameter.kind == Varied::azimuth) return add(antenna.azimuth_deg, 0.03);
  return add(parameter.kind == Varied::downtilt ? antenna.downtilt_deg : antenna.roll_deg, 0.03);
}

std::vector<Parameter> every_parameter() {
  std::vector<Parameter> all;
  for (const Varied kind : {Varied::permittivity, Varied::conductivity, Varied::thickness, Varied::scattering}) {
    for (const uint32_t material : {0, 1, 2}) all.push_back({Owner::material, material, kind});
  }
  for (const Varied kind : {Varied::azimuth, Varied::downtilt, Varied::roll})
    all.insert(all.end(), {{Owner::transmitter, 0, kind}, {Owner::receiver, 0, kind}, {Owner::receiver, 1, kind}});
  return all;
}

std::complex<double> slope_db(const LinkSlopes& link, uint32_t parameter, uint32_t weight = 0) {
  const auto found = std::ranges::find_if(
      link.gain, [&](const GainSlope& slope) { return slope.parameter == parameter && slope.weight == weight; });
  return found == link.gain.end() ? 0 : found->db;
}

class Gradient : public PathTest {
 protected:
  void find(const Scene& scene) { found_.emplace(simulator_.emplace(scene, backend).find_paths()); }
  Gradients differentiate(const std::vector<Parameter>& parameters) {
    return simulator_->differentiate(*found_, parameters);
  }
  std::shared_ptr<const PathResults> evaluate(const Scene& scene) {
    simulator_->set_scene(scene);
    return simulator_->evaluate(*found_).paths;
  }

 private:
  std::optional<Simulator> simulator_;
  std::optional<FoundPaths> found_;
};
RUN_ON_EVERY_BACKEND(Gradient);

TEST_P(Gradient, ByEachLayerMatchesFiniteDifferencesThroughWallsRoundEdgesAndOverTheRoof) {
  Scene scene = quick(block_scene(), 20'000);
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = true;
  scene.solver.max_depth = 3;
  scene.solver.pruning_db = INFINITY;
  scene.solver.paths_per_link = 100'000;
  scene.transmitters[0].position.z = 9;
  scene.materials[1].layers = {{"", "", 6, 0.05, 0.01}, {"", "", 1.2, 0.01, 0.03}, {"", "", 4, 0.3, 0.1}};
  scene.receivers = {receiver_at({40, -2, 1.5}), receiver_at({-22, -7, 3}), receiver_at({3, 4, 2})};
  std::vector<Parameter> parameters;
  for (const Varied kind : {Varied::permittivity, Varied::conductivity, Varied::thickness}) {
    for (const uint32_t layer : {0, 1, 2}) parameters.push_back({Owner::material, 1, kind, layer});
  }
  find(scene);
  const Gradients gradients = differentiate(parameters);
  const std::vector<std::string> letters = letters_of(gradients.results.paths->links[0]);
  for (const char* wanted : {"O", "DD", "TT"}) EXPECT_GT(std::ranges::count(letters, wanted), 0) << wanted;
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    Scene above = scene, below = scene;
    const double span = nudge(above, parameters[i], 1) + nudge(below, parameters[i], -1);
    const auto high = evaluate(above), low = evaluate(below);
    for (size_t link = 0; link < high->links.size(); ++link) {
      const double wanted = (gain_db(high->links[link]) - gain_db(low->links[link])) / span;
      EXPECT_NEAR(slope_db(gradients.links[link], i).real(), wanted, 2e-3 * std::abs(wanted) + 2e-6 / span) << i;
    }
  }
  EXPECT_THROW(differentiate({{Owner::material, 1, Varied::thickness}}), InputError);
}

TEST_P(Gradient, OfAHalfSpacesEchoHeadOnIsTheClosedForm) {
  Scene scene = quick(ground_scene());
  scene.materials[0].permittivity = 9;
  scene.materials[0].conductivity = 0;
  scene.solver.direct = false;
  scene.receivers = {receiver_at({-50, -50, 4}, Polarization::dual)};
  find(scene);
  // 20 log10((n - 1) / (n + 1)) for n = sqrt(permittivity).
  EXPECT_NEAR(slope_db(differentiate({{}}).links[0], 0).real(), 20 / std::log(10) / (3 * (9 - 1)), 1e-6);
}

TEST_P(Gradient, OfGainsAndResponsesMatchesFiniteDifferences) {
  for (const bool facades : {false, true}) {
    const Scene scene = scene_to_differentiate(facades);
    const std::vector<Parameter> parameters = every_parameter();
    find(scene);
    const Gradients gradients = differentiate(parameters);
    EXPECT_TRUE(std::ranges::equal(gradients.results.paths->links, evaluate(scene)->links, identical));
    for (const char letter : {'R', 'T', 'D', 'S', 'O'})
      EXPECT_GT(
          gain_with(gradients.results.paths->links[0], letter) + gain_with(gradients.results.paths->links[2], letter),
          0)
          << letter;
    const ChannelTable table = channel_table(scene, *gradients.results.paths);
    const ResponseSlopes slopes(scene, parameters, gradients.links, table, *scene.channel);
    const ResponseRequest request{ResponseKind::cir, *scene.channel};
    const std::vector<std::complex<float>> values = response(table, request);
    const std::vector<double> pulled = slopes.pull_back(values.data());
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "parameter " << i << (facades ? " among facades" : ""));
      Scene above = scene, below = scene;
      const double span = nudge(above, parameters[i], 1) + nudge(below, parameters[i], -1);
      const auto high = evaluate(above), low = evaluate(below);
      for (size_t link = 0; link < high->links.size(); ++link) {
        const double wanted = (gain_db(high->links[link]) - gain_db(low->links[link])) / span;
        EXPECT_NEAR(slope_db(gradients.links[link], i).real(), wanted, 2e-3 * std::abs(wanted) + 2e-6 / span) << link;
      }
      const auto upper = response(channel_table(above, *high), request),
                 lower = response(channel_table(below, *low), request);
      std::vector<std::complex<float>> jacobian(upper.size());
      slopes.add_jacobian(i, jacobian.data());
      double misfit = 0, size = 0, along_values = 0, scale = 0;
      for (size_t at = 0; at < jacobian.size(); ++at) {
        const std::complex<double> slope = jacobian[at], value = values[at];
        misfit += std::norm(slope - std::complex<double>(upper[at] - lower[at]) / span);
        size += std::norm(slope) + 1e-9 * std::norm(value / span);
        along_values += (std::conj(value) * slope).real();
        scale += std::abs(value * slope);
      }
      EXPECT_LT(std::sqrt(misfit / size), 0.01);
      EXPECT_NEAR(pulled[i], along_values, 1e-6 * scale);
    }
  }
}

TEST_P(Gradient, ByWeightsMatchesFiniteDifferences) {
  Scene scene = scene_to_differentiate(false);
  for (const size_t count : {4, 8}) {
    std::vector<std::complex<double>>& weights = scene.transmitters[0].antenna.weights;
    Dice dice(count);
    weights.resize(count);
    for (auto& weight : weights) weight = {dice.between(-2, 2), dice.between(-2, 2)};
    find(scene);
    const Gradients gradients = differentiate({{Owner::transmitter, 0, Varied::weights}});
    for (uint32_t i = 0; i < count; i += 3) {
      const std::complex<double> step = std::polar(3e-3, dice.between(0, 6));
      Scene above = scene, below = scene;
      above.transmitters[0].antenna.weights[i] += step;
      below.transmitters[0].antenna.weights[i] -= step;
      const double rise_db = gain_db(evaluate(above)->links[0]) - gain_db(evaluate(below)->links[0]);
      EXPECT_NEAR(2 * (std::conj(slope_db(gradients.links[0], 0, i)) * step).real(), rise_db, 1e-5);
    }
  }
}

TEST_P(Gradient, OfAThinnedLinkCountsAllItsSamples) {
  Scene scene = scene_to_differentiate(false);
  scene.transmitters[0].antenna = {};
  const std::vector<Parameter> roughness{{Owner::material, 2, Varied::scattering}};
  scene.solver.diffraction = false;
  find(scene);
  const double of_all = slope_db(differentiate(roughness).links[0], 0).real();
  scene.solver.paths_per_link = 4;
  evaluate(scene);
  EXPECT_NEAR(slope_db(differentiate(roughness).links[0], 0).real(), of_all, 1e-9);
  EXPECT_GT(std::abs(of_all), 0.01);
}

}  // namespace
}  // namespace rfsim::test
