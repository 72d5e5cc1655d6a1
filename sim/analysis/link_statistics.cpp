#include "rfsim/paths.hpp"

#include <algorithm>

namespace rfsim {
namespace {

constexpr double kPathDegree = kPi<double> / 180;

template <class Angle>
double circular_spread_deg(const Link& link, double total_gain, const Angle& angle_deg) {
  std::complex<double> mean;
  for (const Path& path : link.paths) mean += std::polar(path.gain / total_gain, angle_deg(path) * kPathDegree);
  return std::sqrt(std::max(0.0, -2 * std::log(std::max(std::abs(mean), 1e-12)))) / kPathDegree;
}

}  // namespace

double Path::phase_deg() const {
  return std::arg(ports[0] * beam) / kPathDegree;
}

double azimuth_deg(Vec3f direction) {
  const double angle = std::atan2(double{direction.x}, double{direction.y}) / kPathDegree;
  // What would be printed as 360 is north.
  return angle < -1e-4 ? angle + 360 : std::max(0.0, angle);
}

double elevation_deg(Vec3f direction) {
  return std::atan2(double{direction.z}, std::hypot(double{direction.x}, double{direction.y})) / kPathDegree;
}

std::string Link::letters(const Path& path) const {
  if (path.interaction_count == 0) return "LOS";
  std::string text;
  for (uint32_t i = 0; i < path.interaction_count; ++i) {
    const char letter = interactions[path.first_interaction + i].letter;
    if (letter != 'O' || !text.ends_with('O')) text += letter;
  }
  return text;
}

std::vector<Vec3d> Link::points(const Path& path) const {
  std::vector<Vec3d> places(path.interaction_count);
  for (size_t i = 0; i < places.size(); ++i)
    places[i] = origin + interactions[path.first_interaction + i].offset.as<double>();
  return places;
}

LinkStatistics link_statistics(const Link& link) {
  LinkStatistics result;
  std::array<std::complex<double>, 4> fields{};
  double strongest = 0, weighted_delay = 0;
  for (const Path& path : link.paths) {
    result.gain += path.gain;
    strongest = std::max(strongest, path.gain);
    weighted_delay += path.gain * path.delay_s;
    for (size_t i = 0; i < fields.size(); ++i) fields[i] += std::complex<double>(path.ports[i] * path.beam_of(i % 2));
  }
  if (result.gain <= 0) return {};
  for (const auto& field : fields) result.coherent_gain += std::norm(field) / link.transmitter_ports;
  if (link.paths.size() == 1) return result;

  double variance = 0;
  for (const Path& path : link.paths) variance += path.gain * square(path.delay_s - weighted_delay / result.gain);
  result.delay_spread_s = std::sqrt(variance / result.gain);
  const auto spread = [&](Vec3f Path::*end, double (*angle)(Vec3f)) {
    return circular_spread_deg(link, result.gain, [&](const Path& path) { return angle(path.*end); });
  };
  result.departure_azimuth_spread_deg = spread(&Path::departure, azimuth_deg);
  result.departure_elevation_spread_deg = spread(&Path::departure, elevation_deg);
  result.arrival_azimuth_spread_deg = spread(&Path::arrival, azimuth_deg);
  result.arrival_elevation_spread_deg = spread(&Path::arrival, elevation_deg);
  if (result.gain > strongest) result.k_factor = strongest / (result.gain - strongest);
  return result;
}

size_t PathResults::path_count() const {
  size_t count = 0;
  for (const Link& each : links) count += each.paths.size();
  return count;
}

}  // namespace rfsim
