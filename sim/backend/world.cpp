#include "sim/backend/world.hpp"

#include "base/stopwatch.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/roof_profile.hpp"
#include "sim/physics/medium.hpp"
#include "sim/physics/ridges.hpp"

namespace rfsim {

Hit PassRunner::closest(World& world, const Ray& ray) {
  return BvhTracer<>{world.host_bvh().view()}.closest(ray);
}

World::World(const Mesh& mesh, Vec3d origin_if_empty, std::shared_ptr<Processor> backend)
    : backend_(std::move(backend)), uploads_(*backend_) {
  build([&] { geometry_ = prepare_geometry(mesh, origin_if_empty); });
  runner_ = backend_->runner_for(*this);
}

World::~World() = default;

void World::build(const std::function<void()>& work) {
  const Phase phase(*backend_, "build");
  const Stopwatch clock;
  backend_->with_threads(work);
  build_ms_ += clock.elapsed_ms();
}

void World::upload(const std::function<void()>& work) {
  backend_->start_up();
  backend_->wait();
  const Phase phase(*backend_, "upload");
  const Stopwatch clock;
  work();
  backend_->wait();
  upload_ms_ += clock.elapsed_ms();
}

const Bvh& World::host_bvh() {
  if (!host_bvh_) build([&] { host_bvh_ = build_bvh(geometry_); });
  return *host_bvh_;
}

const EdgeSet& World::host_edges() {
  if (!host_edges_) {
    const Bvh& tree = host_bvh();
    build([&] { host_edges_ = find_edges(geometry_, tree); });
  }
  return *host_edges_;
}

Hit World::closest(const Ray& ray) {
  return runner_->closest(*this, ray);
}

bool World::is_covered(Vec3d point) {
  return closest(ray_to_sky(point.as<float>(), geometry_.tolerance())).found();
}

BvhView World::bvh() {
  if (!bvh_) {
    const Bvh& tree = host_bvh();
    upload([&] { bvh_ = uploads_.share(tree); });
  }
  return *bvh_;
}

ExactView World::exact() {
  if (!exact_) {
    upload([&] {
      exact_ = ExactView{uploads_.share(geometry_.vertices), uploads_.share(geometry_.triangles),
                         uploads_.share(geometry_.surface_of), uploads_.share(geometry_.surfaces)};
    });
  }
  return *exact_;
}

EdgeView World::edges() {
  if (!edges_) {
    const EdgeSet& set = host_edges();
    upload([&] {
      edges_ = EdgeView{.edges = uploads_.share(set.edges),
                        .count = static_cast<uint32_t>(set.edges.size()),
                        .patch_of = uploads_.share(geometry_.patch_of),
                        .patch_start = uploads_.share(set.patch_start),
                        .patch_edges = uploads_.share(set.patch_edges),
                        .face_of = uploads_.share(set.face_of)};
    });
  }
  return *edges_;
}

RidgeView World::ridges() {
  if (!host_ridges_) {
    const EdgeSet& set = host_edges();
    build([&] { host_ridges_ = build_ridges(geometry_, set); });
  }
  if (ridges_.nodes == nullptr) upload([&] { ridges_ = uploads_.share(*host_ridges_); });
  return {ridges_};
}

MediumView World::medium(const Scene& scene, double frequency_hz, Uploads& uploads) {
  MediumView medium = open_air(scene.atmosphere, frequency_hz);
  const std::shared_ptr<const Mesh>& mesh = scene.vegetation.mesh;
  if (!mesh || mesh->triangles.empty()) return medium;
  if (!vegetation_ || vegetation_->mesh != mesh) {
    VegetationTree made{mesh, {}, Uploads(*backend_), {}};
    build([&] { made.tree = build_bvh(*mesh, geometry_.origin); });
    upload([&] { made.view = made.uploads.share(made.tree); });
    vegetation_ = std::move(made);
  }
  medium.vegetation = vegetation_->view;
  medium.vegetation_db_per_m = uploads.copy(vegetation_losses(scene.vegetation));
  return medium;
}

Walls World::walls(const SolverSettings& settings) {
  if (faces_ == nullptr && !geometry_.faces.empty()) upload([&] { faces_ = uploads_.share(geometry_.faces); });
  Walls walls;
  walls.faces = faces_;
  walls.tolerance = geometry_.tolerance();
  const Vec3f margin = Vec3f{1, 1, 1} * walls.tolerance;
  walls.bounds = {geometry_.bounds.min.as<float>() + margin, geometry_.bounds.max.as<float>() - margin};
  walls.max_depth = settings.max_depth;
  walls.reflection = settings.reflection;
  walls.transmission = settings.transmission;
  return walls;
}

}  // namespace rfsim
