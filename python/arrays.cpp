#include "python/arrays.hpp"

#include <nanobind/stl/string.h>

#include <cmath>
#include <functional>

#include "geometry/parallel.hpp"
#include "io/results/map_arrays.hpp"
#include "python/numpy.hpp"
#include "rfsim/paths.hpp"

namespace rfsim {
namespace {

double in_decibels(double ratio) {
  return 10 * std::log10(ratio);
}

}  // namespace

nb::list map_arrays(nb::pointer_and_handle<Outcome> outcome) {
  nb::list views;
  for (const MapView& view : map_views(*outcome.p)) {
    nb::dict arrays;
    for_each_map_array(view, [&](const MapArray& array, const auto& values) {
      arrays[array.name.c_str()] = numpy_view(values.data(), array.shape, outcome.h);
    });
    views.append(nb::make_tuple(view.map.grid.height_m, view.network.frequency_hz, arrays));
  }
  return views;
}

nb::dict path_arrays(const Outcome& outcome) {
  nb::dict arrays;
  if (!outcome.results.paths) return arrays;
  struct Row {
    const Link& link;
    const Path& path;
  };
  std::vector<Row> rows;
  std::vector<Vec3d> points;
  std::vector<int64_t> point_starts{0};
  nb::list letters;
  for (const Link& link : outcome.results.paths->links) {
    for (const Path& path : link.paths) {
      rows.push_back({link, path});
      letters.append(link.letters(path));
      for (const Vec3d point : link.points(path)) points.push_back(point);
      point_starts.push_back(std::ssize(points));
    }
  }
  arrays["tx"] = numpy_column(rows, [](Row row) { return static_cast<int32_t>(row.link.transmitter); });
  arrays["rx"] = numpy_column(rows, [](Row row) { return static_cast<int32_t>(row.link.receiver); });
  arrays["interactions"] = nb::module_::import_("numpy").attr("array")(letters, "U");
  arrays["gain_db"] = numpy_column(rows, [](Row row) { return in_decibels(row.path.gain); });
  arrays["phase_deg"] = numpy_column(rows, [](Row row) { return row.path.phase_deg(); });
  arrays["delay_ns"] = numpy_column(rows, [](Row row) { return row.path.delay_s * 1e9; });
  arrays["departure_azimuth_deg"] = numpy_column(rows, [](Row row) { return azimuth_deg(row.path.departure); });
  arrays["departure_elevation_deg"] = numpy_column(rows, [](Row row) { return elevation_deg(row.path.departure); });
  arrays["arrival_azimuth_deg"] = numpy_column(rows, [](Row row) { return azimuth_deg(row.path.arrival); });
  arrays["arrival_elevation_deg"] = numpy_column(rows, [](Row row) { return elevation_deg(row.path.arrival); });
  arrays["doppler_hz"] = numpy_column(rows, [](Row row) { return double{row.path.doppler_hz}; });
  arrays["all_points"] = numpy_positions(points, std::identity());
  arrays["point_starts"] = numpy_owning(std::move(point_starts));
  return arrays;
}

nb::dict link_arrays(const Outcome& outcome) {
  nb::dict arrays;
  if (!outcome.results.paths) return arrays;
  const PathResults& results = *outcome.results.paths;
  const std::vector<size_t> shape{results.transmitters, results.receivers};
  std::vector<LinkStatistics> statistics(results.links.size());
  std::vector<double> power_dbm(statistics.size());
  const auto sum_up = [&](size_t i) {
    statistics[i] = link_statistics(results.links[i]);
    power_dbm[i] = outcome.scene.transmitters[results.links[i].transmitter].fed_dbm() + in_decibels(statistics[i].gain);
  };
  parallel_each(statistics.size(), sum_up, 16);
  const auto column = [&](const auto& get) { return numpy_column(statistics, get, shape); };
  const auto of_links = [&](const auto& get) { return numpy_column(results.links, get, shape); };
  arrays["paths"] = of_links([](const Link& link) { return static_cast<int32_t>(link.paths.size()); });
  arrays["gain_db"] = column([](const auto& link) { return in_decibels(link.gain); });
  arrays["coherent_gain_db"] = column([](const auto& link) { return in_decibels(link.coherent_gain); });
  arrays["power_dbm"] = numpy_owning(std::move(power_dbm), shape);
  arrays["delay_spread_ns"] = column([](const auto& link) { return link.delay_spread_s * 1e9; });
  arrays["departure_azimuth_spread_deg"] = column(&LinkStatistics::departure_azimuth_spread_deg);
  arrays["departure_elevation_spread_deg"] = column(&LinkStatistics::departure_elevation_spread_deg);
  arrays["arrival_azimuth_spread_deg"] = column(&LinkStatistics::arrival_azimuth_spread_deg);
  arrays["arrival_elevation_spread_deg"] = column(&LinkStatistics::arrival_elevation_spread_deg);
  arrays["k_factor_db"] =
      column([](const auto& link) { return link.k_factor > 0 ? in_decibels(link.k_factor) : std::nan(""); });
  arrays["indoor"] = of_links([](const Link& link) { return uint8_t{link.indoor}; });
  arrays["line_of_sight"] = of_links([](const Link& link) { return uint8_t{link.line_of_sight}; });
  arrays["expected_gain_db"] = of_links([](const Link& link) { return in_decibels(link.expected_gain); });
  arrays["expected_power_dbm"] = of_links([&](const Link& link) {
    return outcome.scene.transmitters[link.transmitter].fed_dbm() + in_decibels(link.expected_gain);
  });
  arrays["prediction_error_db"] = of_links(&Link::prediction_error_db);
  arrays["sampling_error_db"] = of_links(&Link::sampling_error_db);
  arrays["beam"] = of_links([](const Link& link) { return static_cast<int32_t>(link.beam); });
  arrays["receiver_positions"] = numpy_positions(outcome.scene.receivers, &Receiver::position);
  return arrays;
}

nb::dict measurement_arrays(const Outcome& outcome) {
  nb::dict arrays;
  if (!outcome.comparison || !outcome.scene.measurements) return arrays;
  const std::vector<Measurement>& points = outcome.scene.measurements->points;
  arrays["tx"] = numpy_column(points, [](const Measurement& point) { return static_cast<int32_t>(point.transmitter); });
  arrays["positions"] = numpy_positions(points, &Measurement::position);
  arrays["measured_dbm"] = numpy_column(points, &Measurement::power_dbm);
  arrays["predicted_dbm"] = numpy_owning(outcome.comparison->predicted_dbm);
  arrays["baseline_dbm"] = numpy_owning(outcome.comparison->baseline_dbm);
  arrays["traced_dbm"] = numpy_owning(outcome.comparison->traced_dbm);
  arrays["prediction_error_db"] = numpy_owning(outcome.comparison->prediction_error_db);
  arrays["sampling_error_db"] = numpy_owning(outcome.comparison->sampling_error_db);
  arrays["no_signal"] = numpy_owning(outcome.comparison->no_signal);
  return arrays;
}

}  // namespace rfsim
