#pragma once

#include <memory>
#include <optional>
#include <tuple>

#include "geometry/edges.hpp"
#include "geometry/prepared.hpp"
#include "sim/device/apertures.hpp"
#include "sim/device/mirror.hpp"
#include "sim/device/scenery.hpp"
#include "sim/kernel/bounce.hpp"
#include "sim/kernel/expectation.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {

struct RidgeView;
struct Scene;
struct WedgeView;

/// Prepared geometry on a back end. Each part is built and uploaded when it is first asked for.
class World {
 public:
  /// `rounded` is the mesh's terrain if that is to be a height field, whose creases are neither wedges nor ridges.
  /// `of_things` is as for `find_bodies`.
  World(const Mesh& mesh, Vec3d origin_if_empty, std::shared_ptr<Processor> backend,
        std::shared_ptr<const Terrain> rounded = nullptr, std::vector<bool> of_things = {});
  ~World();

  [[nodiscard]] Processor& backend() const { return *backend_; }
  [[nodiscard]] const PreparedGeometry& geometry() const { return scenery_ ? scenery_->whole().geometry : geometry_; }
  [[nodiscard]] Vec3d to_local(Vec3d position) const { return position - geometry_.origin; }

  /// Puts the scene's objects where they stand. Its mesh must be the world's. Views that were given out are void then.
  void arrange(const Scene& scene);
  /// Whether a scene with the world's mesh would have the same bodies in it.
  [[nodiscard]] bool has_things_of(const Scene& scene) const;
  /// The first part of the geometry: all but the loose objects.
  [[nodiscard]] const PreparedGeometry& fixed_geometry() const {
    return scenery_ ? *scenery_->fixed().geometry : geometry_;
  }
  /// In host memory, and at one address for good: a tree of the rest, without nodes if there is no rest.
  [[nodiscard]] const BvhView& loose_tree() const { return loose_tree_; }

  // In host memory.
  const Bvh& host_bvh();
  const EdgeSet& host_edges();
  BodyView host_bodies(const Scene& scene);
  /// One ray, on the calling thread, in the local frame.
  Hit closest(const Ray& ray);
  /// The rule for "indoor": there is geometry straight above the point, which is in the local frame.
  bool is_covered(Vec3d point);
  bool is_in_building(const Scene& scene, Vec3d point);
  /// Refers to `slabs`.
  [[nodiscard]] FacadeView host_facades(const std::vector<Slab<float>>& slabs) const;

  // In the back end's memory.
  BvhView bvh();
  ExactView exact();
  EdgeView edges();
  /// Those that act with the scene's settings.
  BodyView bodies(const Scene& scene);
  const PlaneRect* apertures(FaceGroups groups);
  RidgeView ridges(const Scene& scene);
  /// The records in their tree, once it has been asked for.
  [[nodiscard]] size_t ridge_count() const {
    return scenery_ ? scenery_->whole().ridges.triangle_count : (host_ridges_ ? host_ridges_->triangle_count : 0);
  }
  /// Empty where ridges stay knife edges.
  WedgeView wedges(const Scene& scene);
  /// Without heights unless the scene has an Earth.
  GroundView ground(const Scene& scene);
  /// For the expected level. Without the slabs of its facades.
  Surroundings surroundings(const Scene& scene);
  FacadeView facades(const Slab<float>* slabs);
  /// Without what depends on the frequency.
  ClutterView clutter(const Scene& scene);
  /// Air, vegetation and clutter. The view points into `uploads`, and is good until the vegetation's mesh changes.
  MediumView medium(const Scene& scene, double frequency_hz, Uploads& uploads, bool with_gas = true);
  /// Without lobes.
  Walls walls(const SolverSettings& settings);

  /// Runs items of a MapPass or a PathPass.
  template <class Pass>
  void run(const Pass& pass, Launch launch) {
    if (backend().pulse) backend().pulse();
    launch.pass = pass_name(pass);
    if (launch.count > 0) runner_->run(pass, launch);
  }

  /// Runs host work that prepares geometry, and books its time.
  void build(const std::function<void()>& work);

  /// Time spent so far, apart from tracing.
  [[nodiscard]] double build_ms() const { return build_ms_; }
  [[nodiscard]] double upload_ms() const { return upload_ms_; }

 private:
  void upload(const std::function<void()>& work);
  const Bvh& host_ridges();
  /// Of one of the arrays of the geometry, the edges or a tree, whose first items are the fixed part's.
  template <class T>
  const T* mirrored_array(const std::string& name, const T* host, size_t size, size_t fixed);
  template <class T, class Owner>
  const T* mirrored_geometry(const char* name, std::vector<T> Owner::*array);
  BvhView mirrored_tree(const std::string& name, const Bvh& tree, const Bvh* fixed);

  std::shared_ptr<Processor> backend_;
  double build_ms_ = 0, upload_ms_ = 0;
  PreparedGeometry geometry_;
  std::shared_ptr<const Terrain> rounded_;
  std::vector<bool> of_things_;
  std::optional<Bvh> host_bvh_;
  std::optional<EdgeSet> host_edges_;
  std::unique_ptr<Scenery> scenery_;  ///< Null while the mesh is all there is.
  BvhView loose_tree_;
  std::map<std::string, Mirror> mirrors_;
  const Face* faces_ = nullptr;
  std::optional<BvhView> bvh_;
  std::optional<ExactView> exact_;
  std::optional<EdgeView> edges_;
  std::optional<BodyView> bodies_;
  std::optional<Bvh> host_ridges_;
  BvhView ridges_;
  std::map<FaceGroups, std::vector<PlaneRect>> host_apertures_;
  std::map<FaceGroups, const PlaneRect*> apertures_;

  struct VegetationTree {
    std::shared_ptr<const Mesh> mesh;
    Bvh tree;
    Uploads uploads;
    BvhView view;
  };
  std::optional<VegetationTree> vegetation_;

  /// The grids of a terrain, or of the flat ground, and of what stands on it.
  struct Land {
    std::shared_ptr<const Terrain> terrain;
    bool facades;
    Uploads uploads;
    std::optional<Terrain> flat{};
    std::optional<TownGrids> town{};
    Surroundings view{};

    [[nodiscard]] const Terrain* ground() const { return flat ? &*flat : terrain.get(); }
  };
  Land& land(const Scene& scene);
  /// The land must have a ground.
  const TownGrids& town(Land& known);
  std::optional<Land> land_;

  struct LaidClutter {
    /// What it was laid out from, besides the land.
    using Sources = std::tuple<Clutter, std::shared_ptr<const Terrain>, std::shared_ptr<const Mesh>,
                               std::shared_ptr<const Mesh>, std::vector<std::optional<double>>>;
    Sources sources;
    Uploads uploads;
    ClutterView view{};
  };
  std::optional<LaidClutter> clutter_;
  std::unique_ptr<PassRunner> runner_;
};

}  // namespace rfsim
