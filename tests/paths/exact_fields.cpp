#include "tests/paths/exact_fields.hpp"

#include <algorithm>

namespace rfsim::test {
namespace {

constexpr Phasor kJ{0, 1};

template <class Integrand>
Phasor integral(double end, const Integrand& integrand) {
  constexpr int kSteps = 4000;
  Phasor sum;
  for (int i = 0; i < kSteps; ++i) sum += integrand(end * (i + 0.5) / kSteps);
  return sum * (end / kSteps);
}

Phasor hankel(double order, double x) {
  return {std::cyl_bessel_j(order, x), -std::cyl_neumann(order, x)};
}

}  // namespace

Phasor open_beyond(double x) {
  return 0.5 - std::sqrt(kJ / (2 * kPi<double>)) * integral(x, [](double u) { return std::polar(1.0, -u * u / 2); });
}

// The derivative of a bivariate normal probability by the correlation is its density (Plackett, Biometrika 41, 1954).
Phasor open_beyond_both(double x, double y, double correlation) {
  const auto density = [&](double angle) {
    return std::polar(0.5 / kPi<double>,
                      -(x * x - 2 * std::sin(angle) * x * y + y * y) / (2 * square(std::cos(angle))));
  };
  return open_beyond(x) * open_beyond(y) + integral(std::asin(correlation), density);
}

// The series of eigenfunctions for a line source. A point source's wave also spreads along the edge, over the length of
// the way round it.
double wedge_field(double n, double source_rad, double source_angle, double radius_rad, double angle, bool soft) {
  const auto [inner, outer] = std::minmax(source_rad, radius_rad);
  Phasor sum;
  for (int m = 0; m < n * (inner + 12 * std::cbrt(inner) + 30); ++m) {
    const double order = m / n;
    const double shape = soft ? std::sin(order * angle) * std::sin(order * source_angle)
                              : std::cos(order * angle) * std::cos(order * source_angle);
    sum += (m == 0 ? 2 : 4) / n * shape * std::cyl_bessel_j(order, inner) * hankel(order, outer);
  }
  const double straight = std::abs(std::polar(source_rad, source_angle) - std::polar(radius_rad, angle));
  return std::abs(sum) * std::sqrt(kPi<double> / (2 * (inner + outer))) * straight;
}

// The tangential fields are carried from the far side to the near one, as along transmission lines.
CylinderFields cylinder_fields(double size_rad, double source_rad, double radius_rad, double angle, bool soft) {
  Phasor scattered;
  for (int m = 0; m < size_rad + 8 * std::cbrt(size_rad) + 8; ++m) {
    const Phasor surface = soft ? hankel(m, size_rad) : hankel(m, size_rad) * (m / size_rad) - hankel(m + 1, size_rad);
    scattered -= (m == 0 ? 1.0 : 2.0) * surface.real() / surface * hankel(m, source_rad) * hankel(m, radius_rad) *
                 std::cos(m * angle);
  }
  const double straight = std::abs(source_rad - std::polar(radius_rad, angle));
  double way = INFINITY;
  for (int i = 0; i <= 1000; ++i) {
    const Phasor point = std::polar(size_rad, angle * i / 1000);
    way = std::min(way, std::abs(source_rad - point) + std::abs(std::polar(radius_rad, angle) - point));
  }
  const Phasor share = scattered / hankel(0, straight) * std::sqrt(straight / way);
  return {std::abs(share), std::abs(1.0 + share)};
}

double sphere_echo_share(double size_rad) {
  const auto outgoing = [&](unsigned n) {
    return Phasor(std::sph_bessel(n, size_rad), -std::sph_neumann(n, size_rad));
  };
  Phasor sum;
  for (unsigned n = 1; n < size_rad + 8 * std::cbrt(size_rad) + 8; ++n) {
    const Phasor slope = size_rad * outgoing(n - 1) - static_cast<double>(n) * outgoing(n);
    sum += (n % 2 == 0 ? 1.0 : -1.0) * (2 * n + 1) * (outgoing(n).real() / outgoing(n) - slope.real() / slope);
  }
  return std::norm(sum) / square(size_rad);
}

LayerFields layer_fields(const std::vector<Layer>& layers, double cosine, bool te) {
  const double air = te ? 1 / cosine : cosine;
  Phasor voltage = 1, current = 1 / air;
  for (size_t i = layers.size(); i-- > 0;) {
    const Phasor root = std::sqrt(layers[i].permittivity - 1.0 + cosine * cosine),
                 phase = root * layers[i].thickness_rad;
    const Phasor impedance = te ? 1.0 / root : root / layers[i].permittivity;
    const Phasor before = std::cos(phase) * voltage + kJ * impedance * std::sin(phase) * current;
    current = kJ * std::sin(phase) / impedance * voltage + std::cos(phase) * current;
    voltage = before;
  }
  return {(voltage - air * current) / (voltage + air * current), 2.0 / (voltage + air * current)};
}

// The sum of images. Far down the tunnel, the side walls see a TE wave and the floor a TM one.
double tunnel_field(double wavenumber, Phasor permittivity, double width, double height, Vec3d from, Vec3d to) {
  constexpr int kMostImages = 80;
  const auto image = [](int count, double size, double place) {
    return count % 2 == 0 ? count * size + place : (count + 1) * size - place;
  };
  const auto reflection = [&](double cosine, Phasor scale) {
    const Phasor root = std::sqrt(permittivity - 1.0 + cosine * cosine);
    return (scale * cosine - root) / (scale * cosine + root);
  };
  Phasor sum;
  for (int across = -kMostImages; across <= kMostImages; ++across) {
    for (int up = -kMostImages; up <= kMostImages; ++up) {
      const Vec3d way = Vec3d{from.x, image(across, width, from.y), image(up, height, from.z)} - to;
      const double distance = length(way);
      sum += std::pow(reflection(std::abs(way.y) / distance, 1), std::abs(across)) *
             std::pow(reflection(std::abs(way.z) / distance, permittivity), std::abs(up)) *
             std::polar(1 / distance, -wavenumber * distance);
    }
  }
  return std::abs(sum) * length(to - from);
}

}  // namespace rfsim::test
