#include "sim/backend/probe.hpp"

#include "sim/cpu/cpu_backend.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/map/launcher.hpp"
#include "sim/map/site_placer.hpp"

namespace rfsim {

struct RayProbe::Job {
  Job(const Scene& scene, const MapPlan& map, World& world)
      : plan(plan_trace(scene, map, map.sites, world.host_bodies(scene).count > 0)),
        uploads(host),
        surface(scene, map.grid, world, uploads),
        placer(scene, plan, world, surface, uploads),
        source(placer.mount(placer.place(map.sites.front().site), scene.transmitters.front().antenna)) {}

  TracePlan plan;
  CpuBackend host;
  Uploads uploads;
  PlacedSurface surface;
  SitePlacer placer;
  Source source;
  BvhView bvh;
  std::vector<Round> rounds;
  std::vector<uint64_t> sums;
  RoundBatch batch;
};

RayProbe::RayProbe(Scene scene, World& world) {
  if (!scene.map) throw InputError("only a scene with a map can be probed");
  // Vegetation has a tree of its own on the back end, which is not what is being watched.
  scene.vegetation = {};
  scene.map_delay_spread = false;
  job_ = std::make_unique<Job>(scene, *make_plan(scene, {}).map, world);
  Job& job = *job_;
  job.bvh = world.host_bvh().view();
  job.bvh.watcher = note_access;
  job.sums.resize(scene.map->cells() * ExactSums::kBins);

  const RaySchedule& schedule = job.plan.schedule;
  for (uint32_t round = 0; round < schedule.rounds; ++round) {
    job.rounds.push_back({schedule.lattice(job.source.site.key, round), &job.source, job.source.site.slabs,
                          ExactSums{job.sums.data(), job.surface.view().cells()}});
  }
  job.batch.walls = walls_for_map(scene, world, job.uploads);
  job.batch.walls.faces = world.geometry().faces.data();
  job.batch.walls.bodies = world.host_bodies(scene);
  job.batch.surface = job.surface.view();
  job.batch.bundle_bits = schedule.bundle_bits;
  job.batch.set_rounds(job.rounds.data(), schedule.rounds, schedule.rays_in(0));
}

RayProbe::~RayProbe() = default;

uint64_t RayProbe::warps() const {
  return uint64_t{job_->batch.granules} * (kRayGranule / 32);
}

uint64_t RayProbe::warps_per_round() const {
  return warps() / (job_->plan.schedule.rounds / job_->plan.schedule.bundle());
}

WarpAccesses RayProbe::record(uint64_t warp) const {
  const RoundBatch& batch = job_->batch;
  WarpAccesses lanes;
  record_warp(
      job_->plan.has_general_source_rays ? MapPass{SourceRayPass<true>{batch}} : MapPass{SourceRayPass<false>{batch}},
      job_->bvh, warp * 32, warp * 32 + 32, lanes);
  return lanes;
}

}  // namespace rfsim
