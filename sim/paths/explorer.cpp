#include "sim/paths/explorer.hpp"

#include <algorithm>
#include <bit>

namespace rfsim {
namespace {

/// The limit on discoveries is tested between rounds. The size is part of what a seed means.
constexpr uint64_t kRaysPerExploringRound = 1 << 20;
/// Of the filter, and of the first list of discoveries, which grows if it must: 32 MB each.
constexpr uint64_t kMostSlots = 1 << 22;
/// For second edges and for reflections beyond the depth, where nearly every ray finds something new.
constexpr uint64_t kMostSpecialRays = 1 << 18;

}  // namespace

Explorer::Explorer(const PathSetup& setup, const Explorer* transmitter, size_t most_discoveries)
    : setup_(setup),
      backend_(setup.world().backend()),
      transmitter_(transmitter),
      most_discoveries_(most_discoveries),
      counter_(backend_, 1),
      direct_(backend_) {}

uint64_t Explorer::run(const std::vector<Vec3d>& sources, const std::vector<uint8_t>& in_building, uint64_t rays,
                       const std::function<void(double)>& progress) {
  const Phase phase(backend_, "discover");
  const auto count = static_cast<uint32_t>(sources.size());
  ensure_size(backend_, sources_, count);
  backend_.copy_in(sources_.data(), sources.data(), count * sizeof(Vec3d));
  in_building_ = {backend_, in_building};
  size_ = bytes_ = 0;
  cut_short_ = false;
  const bool anything = setup_.view().surface_apertures != nullptr || setup_.diffracts() || setup_.scatters();
  const uint64_t launched = anything ? discover(count, rays, progress) : 0;
  build_sightings(build_chains(count));
  bytes_ += chain_count_ * sizeof(Chain) + sighting_count_ * sizeof(Sighting);
  return launched;
}

uint64_t Explorer::discover(uint32_t sources, uint64_t rays, const std::function<void(double)>& progress) {
  const SolverSettings& settings = setup_.scene().solver;
  const PathScene& view = setup_.view();
  const uint64_t slots = std::bit_ceil(std::min<uint64_t>(2 * rays * sources, kMostSlots));
  ensure_size(backend_, filter_, slots);
  filter_.fill_bytes(0);
  if (keys_.size() == 0) make_room(std::min<uint64_t>(rays * sources * (setup_.diffracts() ? 4 : 2), kMostSlots));
  DiscoverPass pass{.walls = setup_.world().walls(settings),
                    .slabs = setup_.ray_slabs(),
                    .surface_of = view.exact.surface_of,
                    .edges = view.edges,
                    .edge_depths = transmitter_ == nullptr ? nullptr : transmitter_->edge_depths_.data(),
                    .rough_patch_of = view.patch_of,
                    .sources = sources_.data(),
                    .in_building = in_building_.data(),
                    .from_receivers = transmitter_ != nullptr,
                    .filter = {filter_.data(), slots - 1}};
  pass.walls.bodies = view.bodies;

  uint64_t launched = 0, merged = 0;
  const uint64_t batch = setup_.scene().launch.batch, most_rays = batch > 0 ? batch : backend_.rays_per_launch();
  uint64_t most_together = std::clamp<uint64_t>(most_rays / kRaysPerExploringRound / sources, 1, kMostRoundsTogether);
  while (launched < rays && !cut_short_) {
    const auto each = static_cast<uint32_t>(std::min(rays - launched, kRaysPerExploringRound));
    std::vector<Lattice> lattices(std::min((rays - launched) / each, most_together));
    uint64_t round = launched / kRaysPerExploringRound;
    for (Lattice& lattice : lattices)
      lattice = sphere_lattice(each, static_cast<uint32_t>(subkey64(settings.seed, round++)));
    if (!launch_rounds(pass, lattices, sources)) {
      most_together = 1;
      continue;
    }
    launched += each * lattices.size();
    // The limit is tested on distinct discoveries, whose number does not depend on what the filter let through.
    if (launched < rays && size_ > std::min(most_discoveries_, 2 * merged + kMostSlots / 2)) {
      drop_repeats();
      merged = size_;
      cut_short_ = size_ > most_discoveries_;
    }
    if (progress) progress(static_cast<double>(launched) / static_cast<double>(rays));
  }
  if (transmitter_ == nullptr && !cut_short_) {
    const auto search = [&](Search what, uint64_t count) {
      pass.search = what;
      const auto key = static_cast<uint32_t>(subkey64(~settings.seed, static_cast<uint64_t>(what)));
      launch_rounds(pass,
                    {sphere_lattice(static_cast<uint32_t>(std::clamp<uint64_t>(count, 1, kMostSpecialRays)), key)},
                    sources);
    };
    if (setup_.diffracts()) search(Search::each_edge, std::max<uint64_t>(uint64_t{4} * view.edges.count, 1024));
    if (setup_.diffracts_twice()) search(Search::second_edges, rays / 8);
    if (setup_.goes_deep()) search(Search::deep, rays);
  }
  bytes_ = size_ * 4 * sizeof(uint64_t);
  drop_repeats();
  return launched;
}

bool Explorer::launch_rounds(DiscoverPass pass, const std::vector<Lattice>& lattices, uint32_t sources) {
  const uint64_t items = uint64_t{lattices.front().padded_count()} * lattices.size() * sources;
  Uploads uploads(backend_);
  pass.lattices = uploads.share(lattices);
  pass.rounds = static_cast<uint32_t>(lattices.size());
  if (pass.rounds > 1) work_ += backend_.take_work();
  while (true) {
    const uint64_t needed = launch(pass, items);
    // Where to stop is decided round by round.
    const bool may_overshoot = pass.rounds > 1 && needed > most_discoveries_;
    if (!may_overshoot && needed <= keys_.size()) {
      size_ = needed;
      return true;
    }
    filter_.fill_bytes(0);
    if (may_overshoot) {
      Work in_vain = backend_.take_work();
      in_vain.segments = in_vain.ray_segments = 0;
      work_ += in_vain;
      return false;
    }
    make_room(2 * needed);
    pass.is_retry = true;
  }
}

uint64_t Explorer::launch(DiscoverPass pass, uint64_t items) {
  const LaunchOverrides& overrides = setup_.scene().launch;
  const uint64_t step = overrides.batch > 0 ? std::max<uint64_t>(overrides.batch, kRayGranule) : items;
  backend_.copy_in(counter_.data(), &size_, sizeof size_);
  pass.keys = {keys_.data(), counter_.data(), keys_.size()};
  pass.values = values_.data();
  for (uint64_t first = 0; first < items; first += step) {
    setup_.world().run(
        PathPass{pass},
        Launch{.count = std::min(step, items - first), .first = first, .is_ray_kernel = true, .overrides = overrides});
  }
  return counter_.at(0);
}

void Explorer::make_room(size_t capacity) {
  for (Buffer<uint64_t>* buffer : {&keys_, &values_}) {
    const std::vector<uint64_t> kept = buffer->to_vector(size_);
    ensure_size(backend_, *buffer, capacity);
    if (size_ > 0) backend_.copy_in(buffer->data(), kept.data(), size_ * sizeof(uint64_t));
  }
}

void Explorer::drop_repeats() {
  if (size_ > 0) size_ = backend_.sort_unique(keys_.data(), values_.data(), size_);
}

Discoveries Explorer::build_chains(uint32_t sources) {
  Discoveries found{keys_.data(), values_.data(), static_cast<uint32_t>(size_), 0, sources};
  setup_.run(CountChainsPass{found, counter_.data()}, 1);
  found.chain_count = static_cast<uint32_t>(counter_.at(0));
  chain_count_ = sources + found.chain_count;
  ensure_size(backend_, chains_, chain_count_);
  longest_chain_ = setup_.view().max_depth;
  for (uint32_t reflections = 0; reflections <= longest_chain_; ++reflections) {
    const bool measures = reflections == 1 && transmitter_ == nullptr && setup_.goes_deep();
    if (measures) counter_.fill_bytes(0);
    setup_.run(BuildChainsPass{setup_.view(), found, sources_.data(), reflections, chains_.data(),
                               measures ? counter_.data() : nullptr},
               reflections == 0 ? sources : found.chain_count);
    if (measures) longest_chain_ = std::max(longest_chain_, static_cast<uint32_t>(counter_.at(0)));
  }
  return found;
}

void Explorer::build_sightings(const Discoveries& found) {
  sighting_count_ = found.count - found.chain_count;
  direct_count_ = 0;
  if (transmitter_ != nullptr) {
    ensure_size(backend_, sightings_, sighting_count_);
    setup_.run(BuildSightingsPass{setup_.view(), found, chains_.data(), sightings_.data(), nullptr}, sighting_count_);
    return;
  }
  ensure_size(backend_, edge_depths_, setup_.view().edges.count);
  edge_depths_.fill_bytes(UINT8_MAX);
  direct_edges_ = nullptr;
  if (sighting_count_ == 0) return;
  cut_short_ = cut_short_ || sighting_count_ > sighting_key::kMostSightings;
  sighting_count_ = std::min(sighting_count_, sighting_key::kMostSightings);
  const Buffer<Sighting> unsorted(backend_, sighting_count_);
  ensure_size(backend_, order_, sighting_count_);
  setup_.run(BuildSightingsPass{setup_.view(), found, chains_.data(), unsorted.data(), order_.data()}, sighting_count_);
  sighting_count_ = static_cast<uint32_t>(backend_.sort_unique(order_.data(), values_.data(), sighting_count_));
  ensure_size(backend_, sightings_, sighting_count_);
  direct_count_ = direct_.refill(sighting_count_, [&](AppendList<uint32_t> list) {
    setup_.run(GatherSightingsPass{unsorted.data(), order_.data(), sightings_.data(), list, edge_depths_.data()},
               sighting_count_);
  });
  if (setup_.diffracts()) index_direct_edges();
}

void Explorer::index_direct_edges() {
  const Buffer<Sighting> copies(backend_, direct_count_);
  setup_.run(CopySightingsPass{sightings_.data(), direct_.data(), copies.data()}, direct_count_);
  direct_edges_ = std::make_unique<DirectEdgeIndex>(backend_, copies.to_vector(direct_count_),
                                                    setup_.world().host_edges().edges, setup_.view().max_depth);
}

}  // namespace rfsim
