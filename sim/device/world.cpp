#include "sim/device/world.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/roof_wedges.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/clutter_grid.hpp"
#include "sim/physics/material.hpp"
#include "sim/physics/medium.hpp"
#include "sim/physics/ridges.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {

namespace {

/// So coarse that a profile takes its fewest steps.
constexpr double kFlatGroundCellM = 1e5;

/// `origin` is subtracted from its positions and heights.
HeightGrid height_grid(const Terrain& terrain, Vec3d origin, Uploads& uploads) {
  std::vector<float> heights(terrain.heights.size());
  std::ranges::transform(terrain.heights, heights.begin(), [&](double z) { return static_cast<float>(z - origin.z); });
  return {uploads.copy(heights),
          static_cast<float>(terrain.x0 - origin.x),
          static_cast<float>(terrain.y0 - origin.y),
          static_cast<float>(terrain.dx),
          static_cast<float>(terrain.dy),
          terrain.columns,
          terrain.rows};
}

float curvature_of(const Earth& earth) {
  constexpr double kEarthRadiusM = 6371e3;
  return static_cast<float>(1 / (earth.k * kEarthRadiusM));
}

}  // namespace

Hit PassRunner::closest(World& world, const Ray& ray) {
  return BvhTracer{world.host_bvh().view()}.closest(ray);
}

World::World(const Mesh& mesh, Vec3d origin_if_empty, std::shared_ptr<Processor> backend,
             std::shared_ptr<const Terrain> rounded, std::vector<bool> of_things)
    : backend_(std::move(backend)), rounded_(std::move(rounded)), of_things_(std::move(of_things)) {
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

bool World::has_things_of(const Scene& scene) const {
  const std::vector<bool> now = materials_of_things(scene);
  return std::ranges::all_of(geometry_.materials_in_use, [&](uint32_t each) { return now[each] == of_things_[each]; });
}

void World::arrange(const Scene& scene) {
  bool is_another_fixed = false;
  if (std::ranges::none_of(scene.objects, displaces_mesh)) {
    if (!scenery_) return;
    is_another_fixed = &fixed_geometry() != &geometry_;
    scenery_ = nullptr;
  } else {
    std::unique_ptr<Scenery> made;
    if (!scenery_)
      made =
          std::make_unique<Scenery>(LayoutView{&geometry_, &host_bvh(), &host_edges(), &host_ridges()}, rounded_.get());
    build([&] { is_another_fixed = (made ? made : scenery_)->arrange(scene); });
    if (made) scenery_ = std::move(made);
  }
  loose_tree_ = std::ranges::any_of(scene.objects, is_loose) ? scenery_->loose_tree().view() : BvhView{};
  faces_ = nullptr;
  bvh_.reset();
  exact_.reset();
  edges_.reset();
  bodies_.reset();
  ridges_ = {};
  apertures_.clear();
  if (!is_another_fixed) return;
  host_apertures_.clear();
  mirrors_.clear();
  land_.reset();
  runner_ = backend_->runner_for(*this);
}

template <class T>
const T* World::mirrored_array(const std::string& name, const T* host, size_t size, size_t fixed) {
  return mirrors_[name].update(*backend_, host, size, scenery_ ? fixed : size);
}

template <class T, class Owner>
const T* World::mirrored_geometry(const char* name, std::vector<T> Owner::*array) {
  return mirrored_array(name, (geometry().*array).data(), (geometry().*array).size(), (fixed_geometry().*array).size());
}

BvhView World::mirrored_tree(const std::string& name, const Bvh& tree, const Bvh* fixed) {
  if (fixed == nullptr) fixed = &tree;
  return {mirrored_array(name + " nodes", tree.nodes.get(), tree.node_count, fixed->node_count),
          mirrored_array(name + " leaves", tree.triangles.get(), tree.triangle_count, fixed->triangle_count),
          backend_->watcher};
}

const Bvh& World::host_ridges() {
  if (scenery_) return scenery_->whole().ridges;
  if (!host_ridges_) {
    const EdgeSet& set = host_edges();
    build([&] { host_ridges_ = build_ridges(geometry_, set, rounded_.get()); });
  }
  return *host_ridges_;
}

const Bvh& World::host_bvh() {
  if (scenery_) return scenery_->whole().bvh;
  if (!host_bvh_) build([&] { host_bvh_ = build_bvh(geometry_); });
  return *host_bvh_;
}

const EdgeSet& World::host_edges() {
  if (scenery_) return scenery_->whole().edges;
  if (!host_edges_) {
    const Bvh& tree = host_bvh();
    build([&] { host_edges_ = find_edges(geometry_, tree, rounded_.get(), find_bodies(geometry_, tree, of_things_)); });
  }
  return *host_edges_;
}

BodyView World::host_bodies(const Scene& scene) {
  const bool diffracts = scene.solver.diffraction;
  const auto is_target = [](const SceneObject& object) { return object.rcs.has_value(); };
  if (scene.solver.depth() == 0 || geometry().triangles.empty() ||
      !(diffracts || std::ranges::any_of(scene.objects, is_target)))
    return {};
  const BodySet& set = host_edges().bodies;
  return {.bodies = set.bodies.data(),
          .facets = set.facets.data(),
          .of_patch = set.of_patch.data(),
          .patch_of = geometry().patch_of.data(),
          .count = static_cast<uint32_t>(set.bodies.size()),
          .has_rounds = diffracts && std::ranges::any_of(set.bodies, [](const Body& body) { return body.is_round(); }),
          .targets_only = !diffracts};
}

Hit World::closest(const Ray& ray) {
  return runner_->closest(*this, ray);
}

bool World::is_covered(Vec3d point) {
  return closest(ray_to_sky(point.as<float>(), geometry().tolerance())).found();
}

FacadeView World::host_facades(const std::vector<Slab<float>>& slabs) const {
  return {geometry().faces.data(),
          slabs.data(),
          {geometry().vertices.data(), geometry().triangles.data()},
          geometry().tolerance()};
}

bool World::is_in_building(const Scene& scene, Vec3d point) {
  if (!has_facades(scene)) return false;
  const std::vector<Slab<float>> slabs = make_slabs<float>(scene, scene.transmitters.front().frequency_hz);
  return host_facades(slabs).encloses(BvhTracer{host_bvh().view()}, point.as<float>());
}

BvhView World::bvh() {
  if (!bvh_) {
    const Bvh& tree = host_bvh();
    upload([&] { bvh_ = mirrored_tree("tree", tree, scenery_ ? scenery_->fixed().bvh : nullptr); });
  }
  return *bvh_;
}

ExactView World::exact() {
  if (!exact_) {
    upload([&] {
      using G = PreparedGeometry;
      exact_ = ExactView{mirrored_geometry("vertices", &G::vertices), mirrored_geometry("triangles", &G::triangles),
                         mirrored_geometry("surface_of", &G::surface_of), mirrored_geometry("surfaces", &G::surfaces)};
    });
  }
  return *exact_;
}

EdgeView World::edges() {
  if (!edges_) {
    const EdgeSet& set = host_edges();
    upload([&] {
      const size_t kept = scenery_ ? scenery_->fixed_edges_kept() : 0;
      const auto mirror = [&](const char* name, const auto& array, size_t fixed) {
        return mirrored_array(name, array.data(), array.size(), fixed);
      };
      edges_ = EdgeView{.edges = mirror("edges", set.edges, kept),
                        .count = static_cast<uint32_t>(set.edges.size()),
                        .patch_of = mirrored_geometry("patch_of", &PreparedGeometry::patch_of),
                        .patch_start = mirror("patch_start", set.patch_start, 0),
                        .patch_edges = mirror("patch_edges", set.patch_edges, 0),
                        .face_of = mirror("face_of", set.face_of, kept)};
    });
  }
  return *edges_;
}

BodyView World::bodies(const Scene& scene) {
  BodyView view = host_bodies(scene);
  if (view.count == 0) return {};
  if (!bodies_) {
    const BodySet& set = host_edges().bodies;
    const BodySet& fixed = scenery_ ? scenery_->fixed().edges->bodies : set;
    upload([&] {
      bodies_ = BodyView{mirrored_array("bodies", view.bodies, view.count, fixed.bodies.size()),
                         mirrored_array("facets", view.facets, set.facets.size(), fixed.facets.size()),
                         mirrored_array("patch bodies", view.of_patch, set.of_patch.size(), fixed.of_patch.size())};
    });
  }
  return {bodies_->bodies, bodies_->facets, bodies_->of_patch, edges().patch_of,
          view.count,      view.has_rounds, view.targets_only};
}

const PlaneRect* World::apertures(FaceGroups groups) {
  const PlaneRect*& known = apertures_[groups];
  if (known != nullptr) return known;
  std::vector<PlaneRect>& host = host_apertures_[groups];
  build([&] { update_apertures(geometry(), fixed_geometry(), groups, host); });
  upload([&] {
    known = mirrored_array(groups == FaceGroups::surfaces ? "surface apertures" : "patch apertures", host.data(),
                           host.size(), group_count(fixed_geometry(), groups));
  });
  return known;
}

RidgeView World::ridges(const Scene& scene) {
  const Bvh& tree = host_ridges();
  if (ridges_.nodes == nullptr)
    upload([&] { ridges_ = mirrored_tree("ridges", tree, scenery_ ? scenery_->fixed().ridges : nullptr); });
  return {ridges_, ground(scene)};
}

WedgeView World::wedges(const Scene& scene) {
  // Map data does not say what a roof's rim looks like, and hills have a method of their own.
  if (!scene.solver.diffraction || has_facades(scene) || ground(scene).grid.heights != nullptr) return {};
  return {bvh(), edges(), exact().surface_of, bodies(scene)};
}

GroundView World::ground(const Scene& scene) {
  if (!scene.earth) return {};
  const HeightGrid grid = land(scene).view.ground.grid;
  return {grid, grid.heights == nullptr ? 0 : curvature_of(*scene.earth)};
}

World::Land& World::land(const Scene& scene) {
  if (land_ && land_->terrain == scene.terrain && land_->facades == has_facades(scene)) return *land_;
  clutter_.reset();
  Land made{scene.terrain, has_facades(scene), Uploads(*backend_)};
  const Vec3d origin = fixed_geometry().origin;
  if (!scene.terrain && !fixed_geometry().triangles.empty()) {
    // A town without a ground still stands on one.
    const std::optional<double> level = flat_ground_level(fixed_geometry());
    const double z = origin.z + level.value_or(fixed_geometry().bounds.min.z);
    if (level || has_facades(scene))
      made.flat = Terrain{origin.x, origin.y, kFlatGroundCellM, kFlatGroundCellM, 2, 2, std::vector(4, z)};
  }
  upload([&] {
    if (made.ground() != nullptr) made.view.ground.grid = height_grid(*made.ground(), origin, made.uploads);
  });
  return land_.emplace(std::move(made));
}

const TownGrids& World::town(Land& known) {
  if (!known.town) build([&] { known.town = survey_town(fixed_geometry(), *known.ground()); });
  return known.town.value();
}

ClutterView World::clutter(const Scene& scene) {
  const Clutter kind = clutter_of(scene);
  if ((kind == Clutter::none && !has_woodland(scene)) || fixed_geometry().triangles.empty()) return {};
  Land& known = land(scene);
  LaidClutter::Sources sources{kind, scene.land_cover, scene.ground_cover, scene.vegetation.mesh,
                               scene.vegetation.loss_db_per_m};
  if (clutter_ && clutter_->sources == sources) return clutter_->view;
  ClutterGrid grid;
  if (kind == Clutter::furnished) {
    build([&] { grid = lay_out_rooms(fixed_geometry()); });
  } else if (known.ground() != nullptr) {
    const TownGrids& grids = town(known);
    build([&] { grid = lay_out_clutter(scene, fixed_geometry(), *known.ground(), grids); });
  }
  LaidClutter laid{std::move(sources), Uploads(*backend_), grid.view};
  upload([&] {
    laid.view.cells = laid.uploads.copy(grid.cells);
    laid.view.block_tops = laid.uploads.copy(grid.block_tops);
  });
  return clutter_.emplace(std::move(laid)).view;
}

Surroundings World::surroundings(const Scene& scene) {
  Land& known = land(scene);
  Surroundings& view = known.view;
  if (view.ground.grid.heights != nullptr && view.built_share.heights == nullptr &&
      !fixed_geometry().triangles.empty()) {
    const TownGrids& grids = town(known);
    const Vec3d origin{fixed_geometry().origin.x, fixed_geometry().origin.y, 0};
    upload([&] {
      view.built_share = height_grid(grids.built_share, origin, known.uploads);
      view.built_volume = height_grid(grids.built_volume, origin, known.uploads);
    });
  }
  view.ground.curvature = view.ground.grid.heights == nullptr ? 0 : curvature_of(scene.earth.value_or(Earth{}));
  view.hills_are_traced = scene.earth && scene.solver.over_roof && scene.solver.depth() > 0;
  const bool has_countryside = scene.earth && scene.terrain && clutter_of(scene) == Clutter::automatic;
  view.countryside = has_countryside ? static_cast<float>(scene.clutter_model.density) : 0;
  view.facades = facades(nullptr);
  view.entry_spread_db = static_cast<float>(entry_spread_db(scene.buildings.entry));
  return view;
}

FacadeView World::facades(const Slab<float>* slabs) {
  return {walls({}).faces, slabs, exact(), geometry().tolerance()};
}

MediumView World::medium(const Scene& scene, double frequency_hz, Uploads& uploads, bool with_gas) {
  Atmosphere air = scene.atmosphere;
  air.gas = air.gas && with_gas;
  MediumView medium = open_air(air, frequency_hz);
  medium.ground = ground(scene);
  medium.clutter = clutter(scene);
  tune_clutter(scene, frequency_hz, medium.clutter);
  medium.woodland_most_db = static_cast<float>(woodland_most_db(frequency_hz));
  const std::shared_ptr<const Mesh>& mesh = scene.vegetation.mesh;
  if (!mesh || mesh->triangles.empty()) return medium;
  if (!vegetation_ || vegetation_->mesh != mesh) {
    VegetationTree made{mesh, {}, Uploads(*backend_), {}};
    build([&] { made.tree = build_bvh(*mesh, geometry().origin); });
    upload([&] { made.view = made.uploads.share(made.tree); });
    vegetation_ = std::move(made);
  }
  medium.vegetation = vegetation_->view;
  medium.vegetation_db_per_m = uploads.copy(vegetation_losses(scene.vegetation));
  return medium;
}

Walls World::walls(const SolverSettings& settings) {
  if (faces_ == nullptr && !geometry().faces.empty())
    upload([&] { faces_ = mirrored_geometry("faces", &PreparedGeometry::faces); });
  Walls walls;
  walls.faces = faces_;
  walls.tolerance = geometry().tolerance();
  const Vec3f margin = Vec3f{1, 1, 1} * walls.tolerance;
  walls.bounds = {geometry().bounds.min.as<float>() + margin, geometry().bounds.max.as<float>() - margin};
  walls.max_depth = settings.depth();
  walls.reflection = settings.reflection;
  walls.transmission = settings.transmission;
  walls.are_free = walls_are_free(settings);
  walls.mirrors_are_free = mirrors_are_free(settings);
  return walls;
}

}  // namespace rfsim
