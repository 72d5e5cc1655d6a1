#include "sim/paths/evaluator.hpp"

#include "base/stopwatch.hpp"
#include "sim/paths/kernel/passes.hpp"
#include "sim/paths/lists.hpp"
#include "sim/physics/antenna.hpp"
#include "sim/physics/material.hpp"
#include "sim/physics/scattering.hpp"

namespace rfsim {

PathEvaluator::PathEvaluator(World& world)
    : world_(world),
      backend_(world.backend()),
      media_tables_(backend_),
      transmitter_table_(backend_),
      receiver_tables_(backend_),
      list_(backend_) {}

void PathEvaluator::set_media(const Scene& scene, const Transmitter& transmitter) {
  const double frequency_hz = transmitter.frequency_hz;
  media_tables_ = Uploads(backend_);
  media_.exact = world_.exact();
  media_.faces = world_.walls(scene.solver).faces;
  if (scene.solver.depth() > 0 && !world_.geometry().triangles.empty()) {
    if (scene.solver.diffraction) media_.edges = world_.edges().edges;
    media_.bodies = world_.bodies(scene);
    if (media_.bodies.count > 0) media_.bvh = world_.bvh();
    if (scene.solver.over_roof) media_.ridges = world_.ridges(scene);
    media_.wedges = scene.solver.over_roof ? world_.wedges(scene) : WedgeView{};
    if (scene.solver.scattering) media_.lobes = media_tables_.copy(make_lobes(scene.materials));
  }
  media_.transmits = scene.solver.transmission;
  media_.slabs = media_tables_.copy(make_slabs<double>(scene, frequency_hz));
  media_.medium = world_.medium(scene, frequency_hz, media_tables_);
  media_.wavenumber = 2 * kPi<double> * frequency_hz / kSpeedOfLight;
  view_.wavelength_m = kSpeedOfLight / frequency_hz;
}

void PathEvaluator::set_transmitter(const Transmitter& transmitter, Vec3d position) {
  transmitter_table_ = Uploads(backend_);
  const float* table = transmitter_table_.copy(antenna_table(transmitter.antenna));
  view_.transmitter = {position, transmitter.velocity, antenna_model(transmitter.antenna, table)};
}

void PathEvaluator::set_receivers(const std::vector<Receiver>& receivers, const std::vector<FoundTarget>& targets) {
  receivers_.clear();
  for (const FoundTarget& target : targets) {
    const Receiver& receiver = receivers[target.receiver];
    const Antenna& antenna = receiver.antenna;
    const bool is_plain = antenna.weights.empty() && antenna.array.positions.empty();
    const float*& table = table_of_[is_plain ? static_cast<const void*>(antenna.grid.get()) : &antenna];
    if (table == nullptr) table = receiver_tables_.copy(antenna_table(antenna));
    receivers_.push_back({target.position, receiver.velocity, antenna_model(antenna, table)});
  }
  if (receivers_.empty()) return;
  ensure_size(backend_, device_receivers_, receivers_.size());
  backend_.copy_in(device_receivers_.data(), receivers_.data(), receivers_.size() * sizeof(PathEnd));
  view_.receivers = device_receivers_.data();
}

void PathEvaluator::propagate(const FoundPath* paths, const Interaction* vertices, size_t count) {
  view_.paths = paths;
  view_.vertices = vertices;
  count_ = count;
  ensure_size(backend_, transfers_, count);
  world_.run(PathPass{PropagatePass{media_, view_, transfers_.data()}}, {count});
}

Download<EvaluatedPath> PathEvaluator::apply_antennas() {
  ensure_size(backend_, evaluated_, count_);
  world_.run(PathPass{ApplyAntennasPass{view_, transfers_.data(), evaluated_.data()}}, {count_});
  backend_.wait();
  const Stopwatch clock;
  Download<EvaluatedPath> paths(backend_, evaluated_, count_);
  download_ms_ += clock.elapsed_ms();
  return paths;
}

std::vector<double> PathEvaluator::sum_gains(const uint32_t* first_path, const double* weights) {
  const Buffer<double> gains(backend_, receivers_.size());
  world_.run(PathPass{SumGainsPass{view_, transfers_.data(), first_path, weights, gains.data()}}, {gains.size()});
  return gains.to_vector(gains.size());
}

Download<EvaluatedPath> PathEvaluator::evaluate(const PathList& list) {
  list_ = Uploads(backend_);
  propagate(list_.share(list.paths), list_.share(list.vertices), list.paths.size());
  return apply_antennas();
}

std::vector<PortSlopes> PathEvaluator::slopes(const std::vector<SlopeItem>& items,
                                              const std::vector<ParameterEffect>& effects) {
  if (items.empty()) return {};
  Uploads uploads(backend_);
  const Buffer<PortSlopes> slopes(backend_, items.size());
  const SlopeContext context{view_, transfers_.data(), uploads.share(items), uploads.share(effects), slopes.data()};
  const bool turns = effects[items.front().parameter].material == kNone;
  world_.run(turns ? PathPass{TurnSlopePass{context}} : PathPass{MaterialSlopePass{context, media_}}, {items.size()});
  return slopes.to_vector(items.size());
}

std::vector<EvaluatedPair> PathEvaluator::element_pairs(const std::vector<uint32_t>& chosen,
                                                        const std::vector<uint64_t>& ends) {
  if (chosen.empty()) return {};
  Uploads uploads(backend_);
  const Buffer<EvaluatedPair> pairs(backend_, ends.back());
  world_.run(PathPass{ElementPairPass{media_, view_, transfers_.data(), uploads.share(chosen), uploads.share(ends),
                                      static_cast<uint32_t>(chosen.size()), pairs.data()}},
             {pairs.size()});
  return pairs.to_vector(pairs.size());
}

}  // namespace rfsim
