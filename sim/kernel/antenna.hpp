#pragma once
// Antenna patterns and planar arrays. An antenna's own frame has x along the boresight, y to the left and z up;
// theta is measured from z and phi from x towards y, as in 3GPP TR 38.901 section 7.1.

#include "sim/kernel/complex.hpp"

namespace rfsim {

enum class ElementShape : uint32_t { isotropic, dipole, half_wave_dipole, sector, table };

/// Made by `antenna_model` in sim/physics/antenna.hpp.
struct AntennaModel {
  Vec3f forward{0, 1, 0}, left{-1, 0, 0}, up{0, 0, 1};  ///< The antenna's frame in world axes.
  ElementShape shape = ElementShape::isotropic;
  /// Isotropic, one vertical port, and `up` is the world's z.
  bool plain = true;
  /// Polarisation ports, 1 or 2. A transmitter gives each an equal share of its power.
  uint32_t ports = 1;
  float slant_cos[2] = {1, 0}, slant_sin[2] = {0, 1};
  /// No direction has more gain than this, element and array together; linear.
  float peak_gain = 1;

  // ElementShape::sector. The curvatures are 12 / beamwidth^2, in dB per square radian.
  float boresight_dbi = 0, front_to_back_db = 0;
  float horizontal_curvature = 0, vertical_curvature = 0, electrical_tilt_rad = 0;

  // ElementShape::table, laid out as GainGrid.
  uint32_t table_rows = 0, table_columns = 0;
  const float* table_dbi = nullptr;

  uint32_t array_rows = 1, array_columns = 1;
  float row_spacing_rad = 0, column_spacing_rad = 0;  ///< Times the wavenumber.
  /// Components of the beam's direction; all 0 for weights that a user gave.
  float steering_forward = 1, steering_left = 0, steering_up = 0;
  uint32_t port_stride = 0;        ///< From the first port's weights to the second's.
  const float* weights = nullptr;  ///< Real and imaginary part per element; null if all are alike.
  /// If set, replaces the grid: x, y and z per element, times the wavenumber. The elements are then one row, with
  /// weights.
  const float* positions = nullptr;

  [[nodiscard]] RF_HD uint32_t elements() const { return array_rows * array_columns; }
};

namespace antenna_detail {

/// 3GPP TR 38.901 Table 7.3-1, with the beamwidths, tilt and floor as parameters.
template <class Real>
RF_HD Real sector_dbi(const AntennaModel& model, Real theta, Real phi) {
  const Real below_beam = theta - kPi<Real> / 2 - model.electrical_tilt_rad;
  const Real loss_db = model.vertical_curvature * square(below_beam) + model.horizontal_curvature * square(phi);
  return model.boresight_dbi - min_of<Real>(loss_db, model.front_to_back_db);
}

/// Bilinear in decibels.
template <class Real>
RF_HD Real tabulated_dbi(const AntennaModel& model, Real theta, Real phi) {
  const uint32_t columns = model.table_columns;
  const Real v = theta * (Real(model.table_rows - 1) / kPi<Real>);
  const Real u = ((phi > 0 ? 2 * kPi<Real> : Real(0)) - phi) * (Real(columns) / (2 * kPi<Real>));
  const uint32_t row = min_of(static_cast<uint32_t>(v), model.table_rows - 1);
  const uint32_t column = min_of(static_cast<uint32_t>(u), columns - 1);
  const uint32_t next = column + 1 == columns ? 0 : column + 1;
  const float* upper = model.table_dbi + row * columns;
  const float* lower = row + 1 == model.table_rows ? upper : upper + columns;
  const Real s = u - Real(column);
  const Real t = v - Real(row);
  return (1 - t) * ((1 - s) * upper[column] + s * upper[next]) + t * ((1 - s) * lower[column] + s * lower[next]);
}

/// The square root of the element's gain towards a unit vector in the antenna's frame.
template <class Real>
RF_HD Real element_amplitude(const AntennaModel& model, Vec3<Real> local, Real sin_theta) {
  if (model.shape == ElementShape::isotropic) return 1;
  // Balanis, Antenna Theory, sections 4.2 and 4.6: directivities 1.5 and 1.641.
  if (model.shape == ElementShape::dipole) return Real(1.224744871391589) * sin_theta;
  if (model.shape == ElementShape::half_wave_dipole) {
    // cos(pi/2 cos theta), in a form that keeps its digits near the axis.
    const Real lobe = sin(kPi<Real> / 2 * square(sin_theta) / (1 + abs(local.z)));
    return sin_theta > 0 ? Real(1.2809849) * lobe / sin_theta : Real(0);
  }
  const Real theta = atan2(sin_theta, local.z);
  const Real phi = atan2(local.y, local.x);
  const Real dbi =
      model.shape == ElementShape::sector ? sector_dbi(model, theta, phi) : tabulated_dbi(model, theta, phi);
  return exp(dbi * Real(0.11512925464970229));  // ln(10) / 20
}

/// The sum of `count` unit phasors centred on zero and `step` apart, which is real.
template <class Real>
RF_HD Real line_factor(uint32_t count, Real step) {
  const Real turns = rint(step / (2 * kPi<Real>));
  const Real half = step / 2 - turns * kPi<Real>;
  const Real sign = count % 2 == 0 && static_cast<int>(turns) % 2 != 0 ? Real(-1) : Real(1);
  return sign * (abs(half) < Real(1e-6) ? Real(count) : sin(Real(count) * half) / sin(half));
}

}  // namespace antenna_detail

/// The field that one element's port radiates along a unit vector, in world axes: transverse, and its squared length
/// is the gain. By reciprocity the port receives a wave E that comes from that direction as dot(this, E).
/// Slanted ports follow polarisation model 2 of TR 38.901, equations (7.3-4) and (7.3-5).
template <class Real>
RF_HD Vec3<Real> radiated_field(const AntennaModel& model, Vec3<Real> direction, uint32_t port) {
  const Vec3<Real> forward = model.forward.as<Real>(), left = model.left.as<Real>(), up = model.up.as<Real>();
  const Vec3<Real> local =
      model.plain ? direction : Vec3<Real>{dot(direction, forward), dot(direction, left), dot(direction, up)};
  const Real sin_squared = square(local.x) + square(local.y);
  const bool on_axis = sin_squared < Real(1e-24);
  const Real inverse = on_axis ? Real(0) : inverse_sqrt(sin_squared);
  const Real sin_theta = sin_squared * inverse;
  const Real cos_phi = on_axis ? Real(1) : local.x * inverse;
  const Real sin_phi = local.y * inverse;
  const Vec3<Real> theta_hat{local.z * cos_phi, local.z * sin_phi, -sin_theta};
  if (model.plain) return theta_hat;

  const Vec3<Real> phi_hat{-sin_phi, cos_phi, 0};
  const Real along = port == 0 ? model.slant_cos[0] : model.slant_cos[1];
  const Real across = port == 0 ? model.slant_sin[0] : model.slant_sin[1];
  const Vec3<Real> field =
      (theta_hat * along + phi_hat * across) * antenna_detail::element_amplitude(model, local, sin_theta);
  return forward * field.x + left * field.y + up * field.z;
}

/// An element's place in the antenna's frame, times the wavenumber. Elements of a grid are numbered down each column,
/// and columns run along y.
RF_HD Vec3f element_place(const AntennaModel& model, uint32_t element) {
  if (model.positions != nullptr) {
    const float* own = model.positions + size_t{3} * element;
    return {own[0], own[1], own[2]};
  }
  const uint32_t column = element / model.array_rows;
  return {0, model.column_spacing_rad * (static_cast<float>(column) - static_cast<float>(model.array_columns - 1) / 2),
          model.row_spacing_rad *
              (static_cast<float>(model.array_rows - 1) / 2 - static_cast<float>(element % model.array_rows))};
}

/// The same in world axes.
RF_HD Vec3d element_offset(const AntennaModel& model, uint32_t element) {
  const Vec3d place = element_place(model, element).as<double>();
  return model.forward.as<double>() * place.x + model.left.as<double>() * place.y + model.up.as<double>() * place.z;
}

/// The phase by which an element leads the array's centre, for a wave to or from a direction.
template <class Real>
RF_HD Real element_phase(const AntennaModel& model, Vec3<Real> direction, uint32_t element) {
  return dot(element_offset(model, element).as<Real>(), direction);
}

/// The field of the steered or weighted array over that of one element at its centre with the same power.
template <class Real>
RF_HD Complex<Real> array_factor(const AntennaModel& model, Vec3<Real> direction, uint32_t port = 0) {
  if (model.elements() == 1 && model.port_stride == 0 && model.positions == nullptr) return {1, 0};
  Vec3<Real> off_beam{0, dot(direction, model.left.as<Real>()) - model.steering_left,
                      dot(direction, model.up.as<Real>()) - model.steering_up};
  const Real column_step = model.column_spacing_rad * off_beam.y, row_step = model.row_spacing_rad * off_beam.z;
  if (model.weights == nullptr) {
    return {antenna_detail::line_factor(model.array_columns, column_step) *
                antenna_detail::line_factor(model.array_rows, row_step) * inverse_sqrt(Real(model.elements())),
            0};
  }
  off_beam.x = dot(direction, model.forward.as<Real>()) - model.steering_forward;
  const Complex<Real> down = phasor(-row_step);
  const float* weight = model.weights + size_t{port} * model.port_stride;
  Complex<Real> sum{0, 0};
  for (uint32_t column = 0; column < model.array_columns; ++column) {
    Complex<Real> lead = phasor(dot(element_place(model, column * model.array_rows).as<Real>(), off_beam));
    for (uint32_t row = 0; row < model.array_rows; ++row, weight += 2) {
      sum = sum + Complex<Real>{weight[0], weight[1]} * lead;
      lead = lead * down;
    }
  }
  return sum;
}

/// The power factor of the array, averaged over its ports; 1 for a single element.
template <class Real>
RF_HD Real array_gain(const AntennaModel& model, Vec3<Real> direction) {
  const uint32_t sets = model.port_stride == 0 ? 1 : 2;
  Real sum = 0;
  for (uint32_t port = 0; port < sets; ++port) sum += norm(array_factor(model, direction, port));
  return sets == 1 ? sum : sum / 2;
}

/// The power gain of an element and the array's beam together.
template <class Real>
RF_HD Real beam_gain(const AntennaModel& model, Vec3<Real> direction) {
  const Vec3<Real> field = radiated_field(model, direction, 0);
  return dot(field, field) * array_gain(model, direction);
}

}  // namespace rfsim
