#pragma once
// The edge model: what becomes of a wave that meets an edge. Maps and paths both come here for it. An edge is a wedge
// (utd.hpp) whose two faces reflect as their walls do (wall.hpp).

#include "sim/kernel/utd.hpp"
#include "sim/kernel/wall.hpp"

namespace rfsim {

template <class Real>
RF_HD WedgeShape<Real> wedge_shape(const Edge& edge) {
  return {edge.tangent.as<Real>(), edge.normal.as<Real>(), static_cast<Real>(edge.exterior)};
}

/// A field by its components in an EdgeBasis.
template <class Real>
struct EdgeField {
  Complex<Real> soft, hard;

  RF_HD static EdgeField of(const Field<Real>& field, const EdgeBasis<Real>& basis) {
    return {field.along(basis.soft), field.along(basis.hard)};
  }
};

/// A way past an edge. The directions are those of travel, on one Keller cone; the lengths are unfolded.
template <class Real>
struct EdgePassage {
  Vec3<Real> incoming, outgoing;
  Real before_m, after_m;
};

/// A wave at an edge.
template <class Real>
class EdgeMeeting {
 public:
  /// `slabs` is for `slab_of`.
  template <class Slabs>
  RF_HD EdgeMeeting(const Edge& edge, const Slabs& slabs, const EdgePassage<Real>& way, Real wavenumber) {
    const auto reflect = [&](int face, Real cosine) {
      return specular_reflection(slab_of(slabs, edge.material[face]), cosine);
    };
    d_ = wedge_coefficient(wedge_shape<Real>(edge), way.incoming, way.outgoing, way.before_m, way.after_m, wavenumber,
                           reflect);
  }

  /// The diffracted field, without spreading. `soft` and `hard` are what a unit field of each kind that left the edge
  /// has become where the result is wanted.
  [[nodiscard]] RF_HD Field<Real> diffract(const EdgeField<Real>& arriving, const Field<Real>& soft,
                                           const Field<Real>& hard) const {
    return soft * (d_.soft_soft * arriving.soft + d_.soft_hard * arriving.hard) +
           hard * (d_.hard_soft * arriving.soft + d_.hard_hard * arriving.hard);
  }

 private:
  EdgeMatrix<Real> d_;
};

}  // namespace rfsim
