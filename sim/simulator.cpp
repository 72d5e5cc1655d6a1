#include "rfsim/simulator.hpp"

#include <algorithm>
#include <utility>

#include "geometry/inside.hpp"
#include "sim/device/pulse.hpp"
#include "sim/device/scene_warnings.hpp"
#include "sim/device/world.hpp"
#include "sim/insides.hpp"
#include "sim/paths/reuse.hpp"
#include "sim/paths/slopes.hpp"
#include "sim/paths/solver.hpp"
#include "sim/scene/changes.hpp"
#include "sim/scene/motion.hpp"
#include "sim/scene/objects.hpp"
#include "sim/simulator_state.hpp"

namespace rfsim {
namespace {

/// Builds what the solvers will ask for now, while a GPU may still be starting.
void build_ahead(const Scene& scene, World& world) {
  if (scene.solver.diffraction || scene.solver.over_roof) world.host_edges();
}

/// Checks a scene against its geometry, and turns any random drop into receivers.
Warnings take_in(Scene& scene, World& world) {
  Warnings warnings = scene.warnings;
  warnings.append(world.geometry().warnings);
  warnings.append(scene_warnings(scene, world));
  build_ahead(scene, world);
  if (scene.random_receivers) {
    const std::vector<Receiver> dropped = drop_receivers(scene, world);
    scene.receivers.insert(scene.receivers.end(), dropped.begin(), dropped.end());
    scene.random_receivers.reset();
    settle_at_start(scene);
  }
  return warnings;
}

}  // namespace

Simulator::Simulator(Scene scene, std::shared_ptr<Backend> backend) : state_(std::make_shared<SimulatorState>()) {
  if (!backend) throw InputError("a simulator needs a back end; open_backend() gives one");
  state_->backend = std::static_pointer_cast<Processor>(std::move(backend));
  set_scene(std::move(scene));
}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

const Scene& Simulator::scene() const {
  return state_->scene;
}

const TracedGeometry& Simulator::geometry() const {
  return state_->world->geometry();
}

const Warnings& Simulator::warnings() const {
  return state_->warnings;
}

FaceFacts Simulator::face(uint32_t triangle) const {
  const Scene& scene = state_->scene;
  const Mesh* mesh = scene.mesh.get();
  uint32_t own = triangle, object = mesh->object_of(triangle);
  for (uint32_t i = 0; i < scene.objects.size() && own >= mesh->triangles.size(); ++i) {
    if (!scene.objects[i].mesh) continue;
    own -= static_cast<uint32_t>(mesh->triangles.size());
    mesh = scene.objects[i].mesh.get();
    object = static_cast<uint32_t>(scene.mesh->object_names.size()) + i;
  }
  FaceFacts facts{mesh->materials.at(own), object, std::nullopt};
  World& world = *state_->world;
  const std::vector<uint32_t>& inputs = world.geometry().input_of;
  const auto loose = inputs.begin() + std::ssize(world.fixed_geometry().input_of);
  auto traced = std::lower_bound(inputs.begin(), loose, triangle);
  if (traced == loose || *traced != triangle) traced = std::find(loose, inputs.end(), triangle);
  if (traced == inputs.end()) return facts;
  facts.material = world.geometry().faces[traced - inputs.begin()].material;
  facts.outward = outward_normal(world.geometry(), world.host_bvh().view(), traced - inputs.begin());
  return facts;
}

Backend& Simulator::backend() const {
  return *state_->backend;
}

World& SimulatorInsides::world(const Simulator& simulator) {
  return *simulator.state_->world;
}

void Simulator::set_scene(Scene scene) {
  check_scene(scene);
  settle_at_start(scene);
  scene = with_defaults(std::move(scene));
  state_->solve.reset();
  std::shared_ptr<World> world = state_->world;
  const bool keeps_world = world && !stale_by(kGeometry, state_->scene, scene) && world->has_things_of(scene);
  if (!keeps_world) {
    world = std::make_shared<World>(*scene.mesh, scene.transmitters.front().position, state_->backend,
                                    rounded_terrain(scene), materials_of_things(scene));
  }
  const bool moves = !keeps_world || !stand_alike(state_->scene, scene);
  Warnings warnings;
  try {
    if (moves) world->arrange(scene);
    warnings = take_in(scene, *world);
  } catch (...) {
    if (moves && keeps_world) world->arrange(state_->scene);
    throw;
  }
  if (!keeps_world) state_->traces.clear();
  state_->scene = std::move(scene);
  state_->world = std::move(world);
  state_->warnings = std::move(warnings);
  state_->has_solved = false;
}

Results SimulatorInsides::run(Simulator& simulator, const std::function<Work(const Scene&, World&, Results&)>& job) {
  SimulatorState& state = *simulator.state_;
  Results results = state.begin_results();
  state.book(results, [&] { return job(state.scene, *state.world, results); });
  return results;
}

Results Simulator::solve(const SolveControl& control) {
  return Trace(state_, state_->begin_solve(control)).finish();
}

Trace Simulator::trace(const SolveControl& control) {
  if (!state_->scene.map) throw InputError("only a map can be traced step by step, and the scene has none");
  return {state_, state_->begin_solve(control)};
}

FoundPaths Simulator::find_paths(const SolveControl& control) {
  const auto found = std::make_shared<FoundPaths::Data>();
  found->scene = state_->scene;
  state_->backend->start_up();
  if (found->scene.receivers.empty()) return FoundPaths(found);
  Results report;
  const FoundSink keep = [&](FoundBatch batch) { found->batches.push_back(std::move(batch)); };
  const Pulse pulse(*state_->backend, control);
  found->placements = rfsim::find_paths({found->scene, plan_paths(found->scene.solver), {}, {}}, *state_->world,
                                        pulse.control(), report, keep);
  found->warnings = report.warnings;
  return FoundPaths(found);
}

Results Simulator::evaluate(const FoundPaths& paths, const SolveControl& control) {
  return SimulatorInsides::run(*this, [&](const Scene& scene, World& world, Results& results) {
    const Pulse pulse(world.backend(), control);
    evaluate_paths(*paths.data_, scene, world, pulse.control(), results);
    return Work{};
  });
}

Gradients Simulator::differentiate(const FoundPaths& paths, const std::vector<Parameter>& parameters,
                                   const SolveControl& control) {
  Gradients gradients;
  gradients.results = SimulatorInsides::run(*this, [&](const Scene& scene, World& world, Results& results) {
    const Pulse pulse(world.backend(), control);
    SlopeFinder finder(scene, world, parameters);
    evaluate_paths(*paths.data_, scene, world, pulse.control(), results,
                   [&](const PrunedBatch& batch) { finder.add(batch); });
    gradients.links = finder.take();
    return Work{};
  });
  return gradients;
}

size_t FoundPaths::size() const {
  size_t count = 0;
  for (const FoundBatch& batch : data_->batches) count += batch.list.paths.size();
  return count;
}

}  // namespace rfsim
