#include "geometry/rounds.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <set>

#include "geometry/kernel/traversal.hpp"

namespace rfsim {
namespace {

/// A little more than the creases of eight sides, or of sixteen.
constexpr double kCoarsestRad = 47 * kPi<double> / 180, kFineRad = 25 * kPi<double> / 180;
/// Above this radius, eight sides are meant as they are drawn, and an open tube is a tunnel.
constexpr double kWidestPostM = 1;
/// Of the radius, for every vertex.
constexpr double kRadiusTolerance = 0.02;
constexpr double kSteepestTaper = 0.1;
constexpr size_t kFewestTriangles = 16;

Eigen::Vector3d to_eigen(Vec3d v) {
  return {v.x, v.y, v.z};
}

/// One group of faces, about the middle of its bounds.
class RoundFit {
 public:
  RoundFit(const PreparedGeometry& geometry, const FaceGroup& faces)
      : geometry_(geometry), faces_(faces), middle_(bounds_of(geometry, faces).center()) {
    Eigen::Matrix3d facing = Eigen::Matrix3d::Zero();
    for (const uint32_t triangle : faces) {
      const Eigen::Vector3d normal = to_eigen(area_normal(geometry, triangle));
      facing += normal * normal.transpose() / normal.norm();
      area_ += normal.norm() / 2;
    }
    const Eigen::Vector3d least =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(facing).eigenvectors().col(0);
    axis_ = {least.x(), least.y(), least.z()};
  }

  /// The direction that the faces face least.
  [[nodiscard]] Vec3d axis() const { return axis_; }

  [[nodiscard]] std::optional<Body> as(BodyKind kind) const {
    const bool is_sphere = kind == BodyKind::sphere;
    Body body{middle_, {perpendicular(axis_), cross(axis_, perpendicular(axis_)), axis_}, {}, kind, faces_.front()};
    // The squared distance from a centre or an axis is linear in the unknowns. For a cylinder, the third is its taper.
    Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
    Eigen::Vector4d right = Eigen::Vector4d::Zero();
    Box<double> own;
    for_each_vertex(body, [&](Vec3d p) {
      const Eigen::Vector4d row(p.x, p.y, p.z, 1);
      normal += row * row.transpose();
      right += row * (square(p.x) + square(p.y) + (is_sphere ? square(p.z) : 0));
      own.add(p);
    });
    const Eigen::Vector4d fit = normal.ldlt().solve(right);
    body.center = middle_ + body.from_own({fit[0] / 2, fit[1] / 2, is_sphere ? fit[2] / 2 : own.center().z});

    const auto radius_of = [&](Vec3d p) { return length(Vec3d{p.x, p.y, is_sphere ? p.z : 0}); };
    Eigen::Matrix2d by_height = Eigen::Matrix2d::Zero();
    Eigen::Vector2d radii = Eigen::Vector2d::Zero();
    for_each_vertex(body, [&](Vec3d p) {
      const Eigen::Vector2d row(1, p.z);
      by_height += row * row.transpose();
      radii += row * radius_of(p);
    });
    const Eigen::Vector2d line = by_height.ldlt().solve(radii);
    body.half = {line[0], line[0], is_sphere ? line[0] : own.size().z / 2};
    body.taper = is_sphere ? 0 : static_cast<float>(line[1]);
    body.area_m2 = static_cast<float>(area_);

    // An octagon has 97% of its circle, and a coarse ball under 90% of its sphere.
    const double share = area_ / (4 * kPi<double> * body.half.x * body.half.z);
    bool fits = share > (is_sphere ? 0.8 : 0.95) && share < 1.05 && body.half.z >= body.half.x &&
                std::abs(body.taper) < kSteepestTaper;
    for_each_vertex(body, [&](Vec3d p) {
      fits = fits && std::abs(radius_of(p) - body.radius_at(p.z)) < kRadiusTolerance * body.radius_at(p.z);
    });
    if (!fits) return std::nullopt;
    for (const uint32_t triangle : faces_) {
      const Surface& plane = geometry_.surfaces[geometry_.surface_of[triangle]];
      body.core = std::min(
          body.core, static_cast<float>(0.999 * std::abs(dot(plane.normal, body.center) - plane.offset) / body.half.x));
    }
    if (body.half.x > kWidestPostM && body.core < std::cos(kFineRad / (is_sphere ? std::sqrt(2) : 2)))
      return std::nullopt;
    return body;
  }

 private:
  template <class Visitor>
  void for_each_vertex(const Body& frame, const Visitor& visit) const {
    for (const uint32_t triangle : faces_) {
      for (int corner = 0; corner < 3; ++corner) visit(frame.to_own(geometry_.corner(triangle, corner) - frame.center));
    }
  }

  const PreparedGeometry& geometry_;
  const FaceGroup& faces_;
  Vec3d middle_, axis_{};
  double area_ = 0;
};

/// The patches next to a cylinder's side that lie across it, and no wider than it is.
std::vector<FaceGroup> ends_of(const PreparedGeometry& geometry, const RoundFaces& round) {
  const Body& body = round.body;
  const auto is_in_end = [&](uint32_t triangle) {
    if (std::abs(dot(geometry.faces[triangle].normal.as<double>(), body.axes[2])) < 0.99) return false;
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int corner) {
      const Vec3d p = body.to_own(geometry.corner(triangle, corner) - body.center);
      return std::hypot(p.x, p.y) < (1 + kRadiusTolerance) * body.radius_at(p.z);
    });
  };
  std::vector<FaceGroup> ends;
  std::set<uint32_t> tried;
  for (const uint32_t side : round.faces) {
    for (const uint32_t first : geometry.neighbours[side]) {
      if (first == kNone || !is_in_end(first) || !tried.insert(geometry.patch_of[first]).second) continue;
      FaceGroup end{first};
      std::set<uint32_t> seen{first};
      size_t checked = 0;
      for (; checked < end.size() && is_in_end(end[checked]); ++checked) {
        for (const uint32_t next : geometry.neighbours[end[checked]]) {
          if (next != kNone && geometry.patch_of[next] == geometry.patch_of[first] && seen.insert(next).second)
            end.push_back(next);
        }
      }
      if (checked == end.size()) ends.push_back(std::move(end));
    }
  }
  return ends;
}

/// Looks along the side, just outside it, for a face that it stands on or goes through.
void find_open_ends(const Bvh& bvh, Body& body) {
  for (int end = 0; end < 2; ++end) {
    const Vec3d along = body.axes[2] * (end == 0 ? -1.0 : 1.0);
    const double aside = (1 + 2 * kRadiusTolerance) * (body.half.x + std::abs(body.taper) * body.half.z) + kOneWallM;
    const auto is_open_at = [&](Vec3d side) {
      return !BvhTracer{bvh.view()}.blocked({(body.center + side * aside).as<float>(), along.as<float>(),
                                             static_cast<float>(body.half.z + 3 * kOneWallM)});
    };
    body.has_end[end] =
        std::ranges::any_of(std::array{body.axes[0], -body.axes[0], body.axes[1], -body.axes[1]}, is_open_at);
  }
}

}  // namespace

std::vector<RoundFaces> find_rounds(const PreparedGeometry& geometry, const Bvh& bvh,
                                    std::span<const uint32_t> triangles, FaceGrouper& grouper) {
  std::vector<RoundFaces> rounds;
  const auto add = [&](std::optional<Body> body, const FaceGroup& faces) {
    if (!body) return false;
    RoundFaces round{*body, faces, {}};
    if (body->kind == BodyKind::cylinder) {
      round.ends = ends_of(geometry, round);
      find_open_ends(bvh, round.body);
      if (round.ends.empty() && body->half.x > kWidestPostM) return false;
    }
    rounds.push_back(std::move(round));
    return true;
  };
  for (FaceGroup& group : grouper.split(triangles, kCoarsestRad)) {
    if (group.size() < kFewestTriangles) continue;
    const RoundFit fit(geometry, group);
    if (add(fit.as(BodyKind::cylinder), group) || add(fit.as(BodyKind::sphere), group)) continue;
    // A post may run smoothly into a dome or a foot.
    const auto leans = [&](uint32_t face) {
      return std::abs(dot(geometry.faces[face].normal.as<double>(), fit.axis())) > kSteepestTaper / 2;
    };
    if (std::erase_if(group, leans) == 0) continue;
    for (const FaceGroup& side : grouper.split(group, kCoarsestRad)) {
      if (side.size() >= kFewestTriangles) add(RoundFit(geometry, side).as(BodyKind::cylinder), side);
    }
  }
  return rounds;
}

}  // namespace rfsim
