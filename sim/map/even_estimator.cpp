#include "sim/map/even_estimator.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

void trace_even_rounds(World& world, Launcher& launcher, SourceGroup& group, uint32_t end) {
  const Phase phase(world.backend(), "rays from transmitters");
  const RaySchedule& schedule = launcher.plan().schedule;
  const size_t most = launcher.rounds_at_once() / group.sources.size() / schedule.bundle() * schedule.bundle();
  while (group.rounds_done < end) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(most, end - group.rounds_done));
    std::vector<Round> listed;
    for (size_t i = 0; i < group.sources.size(); ++i) {
      for (uint32_t round = group.rounds_done; round < group.rounds_done + count; ++round) {
        listed.push_back({schedule.lattice(group.sources[i].site.key, round), group.on_device.data() + i,
                          group.sources[i].site.slabs, launcher.sums(listed.size())});
        listed.back().taken = group.taken_sums(i);
      }
    }
    const Buffer<Round> rounds(world.backend(), listed);
    RoundBatch batch = launcher.batch();
    batch.set_rounds(rounds.data(), rounds.size(), schedule.rays_in(0));
    launcher.trace(launcher.plan().has_general_source_rays ? MapPass{SourceRayPass<true>{batch}}
                                                           : MapPass{SourceRayPass<false>{batch}},
                   batch.items(), 1);
    launcher.share_sums(rounds.size());
    launcher.share(group.taken_bins, group.taken_bins.size());

    const FoldPass fold{.rounds = rounds.data(),
                        .rounds_per_source = count,
                        .rounds_before = group.rounds_done,
                        .cells = batch.surface.cells(),
                        .statistics = group.statistics.data(),
                        .delays = group.delays.data(),
                        .taken = group.taken.data()};
    world.run(MapPass{fold}, {group.statistics.size()});
    launcher.discard_sums();
    group.rounds_done += count;
  }
}

}  // namespace rfsim
