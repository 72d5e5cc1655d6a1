#include "sim/paths/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/material.hpp"
#include "sim/scene/changes.hpp"

namespace rfsim {
namespace {

void check_same_search(const Scene& found_in, const Scene& scene) {
  const auto refuse = [](const std::string& change) {
    throw InputError(fmt::format("these paths were found {}; find them again", change));
  };
  if (const auto change = stale_by(kFoundPaths, found_in, scene)) refuse(*change);
  // These two may change in one direction, or where they decide nothing.
  if (scene.solver.pruning_db > found_in.solver.pruning_db) refuse("with a lower solver.pruning");
  const auto same_model = [&](const Material& was, const Material& is) {
    return is_facade(was, found_in.buildings) == is_facade(is, scene.buildings);
  };
  if (!std::ranges::equal(found_in.materials, scene.materials, same_model) &&
      (has_facades(found_in) || has_facades(scene)))
    refuse("with another buildings.model");
}

bool is_opaque(const Material& material, const Buildings& buildings, double frequency_hz) {
  Scene alone;
  alone.materials = {material};
  alone.buildings = buildings;
  const std::vector<Slab<float>> slabs = make_slabs<float>(alone, frequency_hz);
  return norm(slab_response(slab_of(slabs.data(), 0), 1.F).transmission.te) == 0;
}

}  // namespace

bool misses_edges(const SolverSettings& solver, const FoundTarget& found, double link_power, const PathEvaluator& ends,
                  size_t target) {
  // Skipped edges were 50 dB below the link, as a rule. After a fall of 30 dB, each may be a hundredth of it.
  constexpr float kHarmlessFall = 1e3F;
  return found.floor > kHarmlessFall * diffraction_floor(solver, link_power, ends, target);
}

void warn_of_unfound_paths(const Scene& found_in, const Scene& scene, const World& world, uint64_t links_missing_edges,
                           Warnings& warnings) {
  std::set<std::pair<double, double>> retunings;
  for (size_t i = 0; i < scene.transmitters.size(); ++i)
    retunings.emplace(found_in.transmitters[i].frequency_hz, scene.transmitters[i].frequency_hz);
  for (const uint32_t index : world.geometry().materials_in_use) {
    const Material &was = found_in.materials[index], &is = scene.materials[index];
    const auto warn = [&](const char* state, const char* lack) {
      warnings.add(
          "paths_not_found", {},
          fmt::format("material {} was {} when the paths were found, so those that {} are missing; find them again",
                      in_quotes(is.name), state, lack));
    };
    const auto opens = [&](const auto& hz) {
      return is_opaque(was, found_in.buildings, hz.first) && !is_opaque(is, scene.buildings, hz.second);
    };
    if (scene.solver.transmission && std::ranges::any_of(retunings, opens)) warn("opaque", "reflect behind it");
    if (scene.solver.scattering && !is_rough(was, found_in) && is_rough(is, scene)) warn("smooth", "it scatters");
  }
  if (!scene.solver.diffraction || links_missing_edges == 0) return;
  warnings.add(
      Warning::counting("paths_not_found", {"{0} link(s) are over 30 dB weaker than when their paths were found, so "
                                            "diffracted paths that were too faint to look for may be missing",
                                            links_missing_edges}));
}

void evaluate_paths(const FoundPaths::Data& found, const Scene& scene, World& world, const SolveControl& control,
                    Results& results, const PrunedSink& sink) {
  check_same_search(found.scene, scene);
  results.warnings.append(found.warnings);
  if (scene.receivers.empty()) return;
  const Phase phase(world.backend(), "evaluate paths");
  LinkTable table(scene, world, found.placements);
  PathEvaluator evaluator(world);
  uint64_t links_missing_edges = 0;
  for (size_t done = 0; done < found.batches.size(); ++done) {
    const FoundBatch& batch = found.batches[done];
    if (done == 0 || batch.transmitter != found.batches[done - 1].transmitter) {
      evaluator.set_media(scene, scene.transmitters[batch.transmitter]);
      evaluator.set_transmitter(scene.transmitters[batch.transmitter], batch.position);
    }
    evaluator.set_receivers(scene.receivers, batch.targets);
    links_missing_edges += table.evaluate(batch, evaluator, sink);
    if (control.progress) control.progress(static_cast<double>(done + 1) / static_cast<double>(found.batches.size()));
  }
  results.timing_ms.download += evaluator.download_ms();
  warn_of_unfound_paths(found.scene, scene, world, links_missing_edges, results.warnings);
  table.hand_over(results);
}

}  // namespace rfsim
