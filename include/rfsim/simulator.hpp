#pragma once
// Solving a scene, again and again.

#include <functional>
#include <memory>

#include "backend.hpp"
#include "gradients.hpp"
#include "results.hpp"
#include "scene.hpp"

namespace rfsim {

/// Workers (GPUs or processes) that each solve the same scene with their own Simulator and split its sites or rays.
/// They make the same calls in the same order, and all end with the same map as one worker would.
class Team {
 public:
  virtual ~Team() = default;
  [[nodiscard]] virtual uint32_t rank() const = 0;
  [[nodiscard]] virtual uint32_t size() const = 0;
  /// Replaces each number, in host memory, by its sum over all workers. Throws if another worker has failed.
  virtual void sum(uint64_t* numbers, size_t count) = 0;
};

class SiteStore;
struct Outcome;
struct SimulatorState;

struct SolveControl {
  /// Called on the solving thread several times a second with the share done, 0 to 1. Throw from it to stop.
  std::function<void(double)> progress;
  /// The workers that solve this job together, or null for one alone.
  Team* team = nullptr;
  /// Whether the simulator keeps the sites' traces, within a limit on memory, for the next scene that it is given.
  bool keeps_traces = true;
  SiteStore* store = nullptr;  ///< rfsim's own, through which a job resumes.
  /// Takes each time step of `solve_outcome` as soon as it is solved, from time 0 on. No later one is then kept.
  std::function<void(const Outcome&)> take_step{};
};

/// The paths between a scene's devices as geometry alone, before any is pruned. Copies share them.
class FoundPaths {
 public:
  struct Data;

  [[nodiscard]] size_t size() const;

 private:
  friend class Simulator;
  explicit FoundPaths(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// A solve that its caller takes step by step, to watch the map sharpen or to stop when it is good enough. Sites and
/// heights are traced one after the other. Looking at it changes no result.
///
/// It ends with `finish`, with an exception from a step, and when its simulator solves, traces or gets a scene again.
/// Any call after that throws InputError.
class Trace {
 public:
  /// Takes the next step. False if there was none left.
  bool advance();
  /// Of all traces so far, added up.
  [[nodiscard]] MapAccuracy accuracy();
  /// A copy of the map as it stands, at one of its heights that the trace has come to. Sites that it has not come to
  /// have no signal. Of a map that a GPU traces in strips, it has the rows that have been begun.
  [[nodiscard]] MapResults layers(size_t height = 0);
  /// Takes the remaining steps, and solves for the receivers. The results are those of `Simulator::solve`, to the bit.
  Results finish();

 private:
  friend class Simulator;
  Trace(std::shared_ptr<SimulatorState> state, uint64_t number) : state_(std::move(state)), number_(number) {}
  std::shared_ptr<SimulatorState> state_;
  uint64_t number_;
};

/// Owns the prepared geometry and a back end, and solves many times.
class Simulator {
 public:
  /// Throws InputError as `check_scene` does.
  Simulator(Scene scene, std::shared_ptr<Backend> backend);
  Simulator(Simulator&&) noexcept;
  Simulator& operator=(Simulator&&) noexcept;
  ~Simulator();

  /// The scene being solved: with its defaults, and with any random drop turned into receivers.
  [[nodiscard]] const Scene& scene() const;

  /// Replaces the scene. The prepared geometry stays if `scene.mesh` is the same object, whatever `scene.objects`
  /// do. The next solve does not trace again what only antennas, powers and network settings have changed for;
  /// docs/networks.md has the rules.
  void set_scene(Scene scene);

  /// Start-up times and warnings are those of the geometry in use, and so repeat from one solve to the next.
  Results solve(const SolveControl& control = {});

  /// Begins a solve, and takes no step yet. Throws InputError if the scene has no map.
  Trace trace(const SolveControl& control = {});

  /// The first half of solving for the scene's receivers. It keeps every path, at about 200 bytes each.
  FoundPaths find_paths(const SolveControl& control = {});

  /// The second half, which launches no ray: the paths' fields for the scene as it is now, and then pruning. Antennas,
  /// velocities, materials, frequencies and the medium may have changed since they were found; if none has, the paths
  /// are those of `solve`, to the bit. There is no map. Throws InputError if the mesh, an object, a position, the depth
  /// or a mechanism has changed, and warns if a change calls for paths that were not looked for.
  Results evaluate(const FoundPaths& paths, const SolveControl& control = {});

  /// Evaluates, and differentiates each path by those of the parameters that it depends on. The cost follows the
  /// paths, and not the number of parameters.
  Gradients differentiate(const FoundPaths& paths, const std::vector<Parameter>& parameters,
                          const SolveControl& control = {});

  /// Those that are known before solving. Every result begins with them.
  [[nodiscard]] const Warnings& warnings() const;
  [[nodiscard]] const TracedGeometry& geometry() const;
  /// Of a triangle of the scene's mesh, such as `Interaction::face`.
  [[nodiscard]] FaceFacts face(uint32_t triangle) const;
  [[nodiscard]] Backend& backend() const;

 private:
  friend struct SimulatorInsides;
  std::shared_ptr<SimulatorState> state_;
};

}  // namespace rfsim
