#include "sim/map/probe.hpp"

#include "sim/cpu/cpu_backend.hpp"
#include "sim/insides.hpp"
#include "sim/map/gas.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/launcher.hpp"
#include "sim/map/sites.hpp"

namespace rfsim {

struct RayProbe::Job {
  Job(const Scene& scene, World& world)
      : uploads(host),
        surface(scene, world, uploads),
        placer(scene, world, surface, uploads),
        source(placer.mount(placer.place(sites_of(scene).front()), scene.transmitters.front().antenna)) {}

  CpuBackend host;
  Uploads uploads;
  PlacedSurface surface;
  SitePlacer placer;
  Source source;
  BvhView bvh;
  std::vector<Round> rounds;
  std::vector<uint64_t> sums;
  RoundBatch batch;
  bool general = false;
};

RayProbe::RayProbe(const Simulator& simulator) {
  Scene scene = simulator.scene();
  if (!scene.map) throw InputError("only a scene with a map can be probed");
  scene = without_faint_gas(scene, sites_of(scene));
  // Vegetation has a tree of its own on the back end, which is not what is being watched.
  scene.vegetation = {};
  scene.map_delay_spread = false;
  World& world = SimulatorInsides::world(simulator);
  job_ = std::make_unique<Job>(scene, world);
  Job& job = *job_;
  job.bvh = world.host_bvh().view();
  job.bvh.watcher = note_access;
  job.general = needs_general_rays(scene);
  job.sums.resize(scene.map->cells() * ExactSums::kBins);

  const SamplingPlan plan(simulator.scene());
  for (uint32_t round = 0; round < plan.rounds; ++round) {
    job.rounds.push_back({plan.lattice(job.source, round), &job.source, job.source.site.slabs,
                          ExactSums{job.sums.data(), job.surface.view().cells()}});
  }
  job.batch.walls = walls_for_map(scene, world, job.uploads);
  job.batch.walls.faces = world.geometry().faces.data();
  job.batch.surface = job.surface.view();
  job.batch.bundle_bits = plan.bundle_bits;
  job.batch.set_rounds(job.rounds.data(), plan.rounds, plan.rays_in(0));
}

RayProbe::~RayProbe() = default;

uint64_t RayProbe::warps() const {
  return uint64_t{job_->batch.granules} * (kRayGranule / 32);
}

WarpAccesses RayProbe::record(uint64_t warp) const {
  const RoundBatch& batch = job_->batch;
  WarpAccesses lanes;
  record_warp(job_->general ? MapPass{SourceRayPass<true>{batch}} : MapPass{SourceRayPass<false>{batch}}, job_->bvh,
              warp * 32, warp * 32 + 32, lanes);
  return lanes;
}

}  // namespace rfsim
