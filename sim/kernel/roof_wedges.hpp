#pragma once
// Over one or two ridges, the path over roofs need not take them for knife edges. Its field is then the sum of the
// direct wave and of the wedges' own, with their materials, their polarisation and their ends.

#include "geometry/kernel/body.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/over_roof.hpp"
#include "sim/kernel/two_edges.hpp"

namespace rfsim {

/// Where ridges are looked up as wedges. Without edges, they stay knife edges.
struct WedgeView {
  BvhView bvh;
  EdgeView edges;
  const uint32_t* surface_of = nullptr;
  BodyView bodies;

  [[nodiscard]] RF_HD bool empty() const { return edges.count == 0; }

  /// Whether nothing stands between two points, but for the faces of two edges and round bodies.
  [[nodiscard]] RF_HD_OUTLINED bool is_clear(Vec3f from, Vec3f to, const Edge& a, const Edge& b) const {
    const Ray ray = ray_between(from, to);
    const RayTriangleTest test(ray);
    bool is_blocked = false;
    visit_along(bvh, ray, [&](const BvhTriangle& triangle, float& /*reach*/) {
      const float distance = test.distance(triangle);
      is_blocked = distance > kTwoEdgesApartM && distance < ray.reach - kTwoEdgesApartM &&
                   !a.has_surface(surface_of[triangle.id]) && !b.has_surface(surface_of[triangle.id]) &&
                   bodies.round_at(triangle.id) == nullptr;
      return is_blocked;
    });
    return !is_blocked;
  }

  /// The ridge through a point. kNone for a crest too gentle to be a wedge.
  [[nodiscard]] RF_HD_OUTLINED uint32_t ridge_at(Vec3f point) const {
    float nearest = kTwoEdgesApartM;
    uint32_t found = kNone;
    const auto is_near = [&](Vec3f center, Vec3f half) {
      const Vec3f away = center - point;
      return max_of(max_of(abs(away.x) - half.x, abs(away.y) - half.y), abs(away.z) - half.z) < kTwoEdgesApartM;
    };
    visit_region(bvh, is_near, [&](const BvhTriangle& triangle) {
      const uint32_t patch = edges.patch_of[triangle.id];
      for (uint32_t i = edges.patch_start[patch]; i < edges.patch_start[patch + 1]; ++i) {
        const uint32_t index = edges.patch_edges[i];
        const Edge& edge = edges.edges[index];
        const auto line = Line<float>::of(edge);
        const float along = clamp_to(dot(point - line.start, line.direction), 0.F, static_cast<float>(edge.length));
        const float distance = length(point - line.at(along));
        if (!(distance < nearest || (distance == nearest && index < found)) || !is_ridge(wedge_shape<float>(edge)))
          continue;
        nearest = distance;
        found = index;
      }
    });
    return found;
  }
};

/// The basis of a roof path's matrix, for a ray that leaves or ends it: soft is level, and across the profile.
template <class Real>
RF_HD EdgeBasis<Real> roof_basis(Vec3<Real> from, Vec3<Real> to, Vec3<Real> direction) {
  const Vec3<Real> level = cross(to - from, Vec3<Real>{0, 0, 1});
  const Vec3<Real> hard = dot(level, level) > 0 ? normalized(cross(level, direction)) : perpendicular(direction);
  return {cross(direction, hard), hard};
}

/// What takes the place of a roof path's factor and of its string's ends.
template <class Real>
struct RoofWave {
  EdgeMatrix<Real> matrix;  ///< Between the `roof_basis` of these two directions of travel.
  Vec3<Plain<Real>> departure, arrival;
};

namespace roof_detail {

/// Adds up the waves between two points, each over that of free space along the string. The sum has the directions of
/// the strongest, which leave the profile's plane at a ridge that lies aslant.
template <class Real>
class WedgeWaves {
  using Length = Plain<Real>;

 public:
  RF_HD WedgeWaves(const WedgeView& view, const EdgeMedia<Real>& media, const RoofPath<Length>& path, bool clear)
      : view_(view),
        media_(media),
        from_(path.points[0]),
        to_(path.points[path.bends + 1]),
        string_m_(path.length_m),
        sum_{clear ? EdgeMatrix<Real>::identity() : EdgeMatrix<Real>{}, path.departure(), path.arrival()},
        strongest_(clear ? kFar : 0) {}

  [[nodiscard]] RF_HD const RoofWave<Real>& sum() const { return sum_; }

  /// No face of `passed` counts as in its way. False if one of its rays would come out of the wedge's solid.
  RF_HD_OUTLINED bool add_over(const Edge& edge, const Edge& passed) {
    const auto line = Line<Length>::of(edge);
    const Length along = line.touched_between(from_, to_);
    const Vec3<Length> before = line.at(along) - from_, after = to_ - line.at(along);
    const EdgePassage<Length> way{normalized(before), normalized(after), length(before), length(after)};
    if (!WedgeAngles<Length>::of(wedge_shape<Length>(edge), way.incoming, way.outgoing).are_open()) return false;
    const Length share = share_in_roof_path(edge, nullptr, from_, to_, media_.wavenumber);
    const Vec3f point = touching(edge, along);
    if (share > 0 && view_.is_clear(point, from_.template as<float>(), edge, passed) &&
        view_.is_clear(point, to_.template as<float>(), edge, passed)) {
      add(edge, way.incoming, edge_coefficient<Real>(edge, media_, way, span_of(edge, along)), edge, way.outgoing,
          way.before_m + way.after_m, way.spreading() * share);
    }
    return true;
  }

  /// How the way over two edges passes one of them. Where it touches the edge, it alone can tell exactly whether that
  /// hides the other one's own wave, and a step in the field must not come of it.
  enum class Passing { unknown, lit, in_shadow };

  RF_HD_OUTLINED void add_over(const Edge& first, const Edge& second, Passing* passing) {
    const KellerPair<Length> pair = keller_pair_on(Line<Length>::of(first), Line<Length>::of(second),
                                                   static_cast<Length>(second.length), from_, to_, media_.wavenumber);
    if (!pair.exists) return;
    const TwoWedgeAngles<Length> angles(first, second, pair.way, false);
    if (!angles.are_open) return;
    for (int edge = 0; edge < 2; ++edge) {
      if (pair.along[edge] >= 0 && pair.along[edge] < (edge == 0 ? first : second).length)
        passing[edge] = angles.is_in_shadow_of(edge) ? Passing::in_shadow : Passing::lit;
    }
    const Length share = share_in_roof_path(first, &second, from_, to_, media_.wavenumber);
    const Vec3f leaving = touching(first, pair.along[0]), landing = touching(second, pair.along[1]);
    if (!(share > 0) || !view_.is_clear(leaving, from_.template as<float>(), first, first) ||
        !view_.is_clear(leaving, landing, first, second) ||
        !view_.is_clear(landing, to_.template as<float>(), second, second))
      return;
    const TwoEdgeCoefficient<Real> both = two_edge_coefficient<Real>(
        first, second, media_, pair.way, BetweenEdges<Real>::leaving(first, pair.way.leaving),
        span_of(first, pair.along[0]), span_of(second, pair.along[1]));
    add(first, pair.way.incoming, both.matrix, second, pair.way.outgoing, pair.way.length_m(), both.spreading * share);
  }

 private:
  RF_HD static Vec3f touching(const Edge& edge, Length along) {
    return edge.point_at(clamp_to<double>(along, 0, edge.length)).template as<float>();
  }

  [[nodiscard]] RF_HD EdgeSpan<Length> span_of(const Edge& edge, Length along) const {
    return open_ends_of(view_.bvh, edge).span_from(edge, along);
  }

  RF_HD static EdgeMatrix<Real> change(const EdgeBasis<Length>& from, const EdgeBasis<Length>& to) {
    return {{dot(to.soft, from.soft), 0},
            {dot(to.soft, from.hard), 0},
            {dot(to.hard, from.soft), 0},
            {dot(to.hard, from.hard), 0}};
  }

  RF_HD_OUTLINED void add(const Edge& first, Vec3<Length> incoming, const EdgeMatrix<Real>& coefficient,
                          const Edge& last, Vec3<Length> outgoing, Length length_m, Length amplitude) {
    const Complex<Length> scale = phasor(media_.wavenumber * (string_m_ - length_m)) * (amplitude * string_m_);
    const EdgeMatrix<Real> wave =
        change(edge_basis(wedge_shape<Length>(last), outgoing), roof_basis(from_, to_, outgoing)) * coefficient *
        change(roof_basis(from_, to_, incoming), edge_basis(wedge_shape<Length>(first), incoming)) *
        scale.template as<Real>();
    sum_.matrix = sum_.matrix + wave;
    const auto power = static_cast<Length>(norm(wave.soft_soft) + norm(wave.hard_hard));
    if (power <= strongest_) return;
    strongest_ = power;
    sum_.departure = incoming;
    sum_.arrival = outgoing;
  }

  const WedgeView& view_;
  EdgeMedia<Real> media_;
  Vec3<Length> from_, to_;
  Length string_m_;
  RoofWave<Real> sum_;
  Length strongest_;
};

/// The magnitudes mix by themselves, so that two models of one wave cannot cancel.
template <class Real>
RF_HD Complex<Real> mixed(Complex<Real> a, Complex<Real> b, Real share_of_a) {
  const Complex<Real> sum = a * share_of_a + b * (1 - share_of_a);
  if (!(norm(sum) > 0)) return sum;
  return sum * ((sqrt(norm(a)) * share_of_a + sqrt(norm(b)) * (1 - share_of_a)) / sqrt(norm(sum)));
}

}  // namespace roof_detail

template <class Real>
RF_HD_OUTLINED RoofWave<Real> roof_wave(WedgeView view, EdgeMedia<Real> media, const RoofPath<Plain<Real>>& path,
                                        MainRidges<Plain<Real>> main, bool clear) {
  const Complex<Real> factor = path.factor.template as<Real>();
  const RoofWave<Real> knife_edges{{factor, {}, {}, factor}, path.departure(), path.arrival()};
  if (main.count == 0 || !(norm(path.factor) > 0)) return knife_edges;
  const Edge* edges[2] = {};
  for (uint32_t i = 0; i < main.count; ++i) {
    const uint32_t edge = view.ridge_at(main.points[i].template as<float>());
    if (edge == kNone) return knife_edges;
    edges[i] = view.edges.edges + edge;
  }
  using Waves = roof_detail::WedgeWaves<Real>;
  Waves waves(view, media, path, clear);
  typename Waves::Passing passing[2] = {};
  if (main.count == 2) waves.add_over(*edges[0], *edges[1], passing);
  for (uint32_t i = 0; i < main.count; ++i) {
    if (passing[1 - i] == Waves::Passing::in_shadow) continue;
    // The two rims of a thin wall are one ridge, and neither of its wedges is open to both sides.
    const bool is_open = waves.add_over(*edges[i], *edges[passing[1 - i] == Waves::Passing::lit ? 1 - i : i]);
    if (!is_open && path.bends == 1 && length(path.points[1] - main.points[i]) < kOneWallM) return knife_edges;
  }
  const RoofWave<Real>& wedges = waves.sum();
  const Real share = main.share;
  return {{roof_detail::mixed(wedges.matrix.soft_soft, factor, share), wedges.matrix.soft_hard * share,
           wedges.matrix.hard_soft * share, roof_detail::mixed(wedges.matrix.hard_hard, factor, share)},
          normalized(wedges.departure * main.share + knife_edges.departure * (1 - main.share)),
          normalized(wedges.arrival * main.share + knife_edges.arrival * (1 - main.share))};
}

}  // namespace rfsim
