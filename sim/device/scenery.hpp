#pragma once

#include <map>

#include "geometry/layout.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// The parts of a Layout that something else owns.
struct LayoutView {
  const PreparedGeometry* geometry;
  const Bvh* bvh;
  const EdgeSet* edges;
  const Bvh* ridges;
};

/// A prepared mesh together with a scene's objects. The result depends on the scene alone, and not on those before it.
class Scenery {
 public:
  /// The mesh's layout and `rounded`, which may be null, must outlive it.
  Scenery(LayoutView mesh, const Terrain* rounded) : mesh_(mesh), fixed_(mesh), rounded_(rounded) {}

  /// Returns whether the fixed part has changed: the mesh without the objects that are displaced.
  bool arrange(const Scene& scene);

  [[nodiscard]] const LayoutView& fixed() const { return fixed_; }
  /// Each of its arrays begins as the fixed one does, but for the trees' roots, the edges' patches, and the edges from
  /// `fixed_edges_kept` on.
  [[nodiscard]] const Layout& whole() const { return whole_; }
  [[nodiscard]] size_t fixed_edges_kept() const { return fixed_edges_kept_; }
  /// Of the loose objects alone.
  [[nodiscard]] const Bvh& loose_tree() const { return loose_tree_; }

 private:
  /// Prepared once, in a frame of its own.
  struct Loose {
    std::shared_ptr<const Mesh> mesh;
    std::optional<uint32_t> material;
    std::optional<CrossSection> rcs;
    Box<double> bounds;
    Layout shape;
    std::optional<Transform> pose{};
    Layout posed{};
  };

  bool displace(std::vector<uint32_t> objects);
  Loose& prepared(const Scene& scene, const SceneObject& object);
  void move(const SceneObject& object, Loose& loose) const;

  LayoutView mesh_, fixed_;
  const Terrain* rounded_;
  std::vector<uint32_t> displaced_;
  Layout left_, whole_;
  size_t fixed_edges_kept_ = 0;
  Bvh loose_tree_;
  std::map<std::string, Loose> loose_;
};

}  // namespace rfsim
