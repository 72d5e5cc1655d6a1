#include "io/results/path_tables.hpp"

#include <fmt/compile.h>

#include <iterator>

#include "geometry/parallel.hpp"
#include "io/format/escape.hpp"
#include "io/format/npy.hpp"
#include "io/format/output_file.hpp"
#include "sim/analysis/responses.hpp"

namespace rfsim {
namespace {

/// An empty field where there is no signal.
std::string decibel_field(double linear, double offset_db = 0) {
  return linear > 0 ? fmt::format("{:.4f}", 10 * std::log10(linear) + offset_db) : "";
}

std::string link_names(const Scene& scene, const Link& link) {
  return csv_field(scene.transmitters[link.transmitter].name) + ',' + csv_field(scene.receivers[link.receiver].name);
}

constexpr const char* kPathColumns =
    "tx,rx,interactions,gain_db,phase_deg,delay_ns,departure_azimuth_deg,departure_elevation_deg,"
    "arrival_azimuth_deg,arrival_elevation_deg,doppler_hz,points\n";

std::string path_rows(const Scene& scene, const Link& link, const std::string& lead) {
  const std::string names = lead + link_names(scene, link);
  std::string rows;
  // Compiled formats, since Clang cannot link a plain format_to against a fmt 9 that GCC built.
  const auto out = std::back_inserter(rows);
  for (const Path& path : link.paths) {
    fmt::format_to(out, FMT_COMPILE("{},{},{},{:.3f},{:.5f},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f},"), names,
                   link.letters(path), decibel_field(path.gain), path.phase_deg(), path.delay_s * 1e9,
                   azimuth_deg(path.departure), elevation_deg(path.departure), azimuth_deg(path.arrival),
                   elevation_deg(path.arrival), path.doppler_hz);
    for (const Vec3d& point : link.points(path))
      fmt::format_to(out, FMT_COMPILE("({:.3f} {:.3f} {:.3f})"), point.x, point.y, point.z);
    rows += '\n';
  }
  return rows;
}

constexpr const char* kReceiverColumns =
    "tx,rx,paths,gain_db,coherent_gain_db,power_dbm,delay_spread_ns,indoor,line_of_sight,k_factor_db,"
    "departure_azimuth_spread_deg,departure_elevation_spread_deg,arrival_azimuth_spread_deg,"
    "arrival_elevation_spread_deg,x,y,z,expected_gain_db,prediction_error_db,sampling_error_db,beam,expected_power_"
    "dbm\n";

std::string receiver_row(const Scene& scene, const Link& link, const std::string& lead) {
  const LinkStatistics total = link_statistics(link);
  const Vec3d place = scene.receivers[link.receiver].position;
  const auto spread = [&](double value) { return link.paths.empty() ? "" : fmt::format("{:.4f}", value); };
  return fmt::format(
      "{},{},{},{},{},{},{:d},{:d},{},{},{},{},{},{:.5f},{:.5f},{:.5f},{},{},{},{},{}\n",
      lead + link_names(scene, link), link.paths.size(), decibel_field(total.gain), decibel_field(total.coherent_gain),
      decibel_field(total.gain, scene.transmitters[link.transmitter].fed_dbm()), spread(total.delay_spread_s * 1e9),
      link.indoor, link.line_of_sight, decibel_field(total.k_factor), spread(total.departure_azimuth_spread_deg),
      spread(total.departure_elevation_spread_deg), spread(total.arrival_azimuth_spread_deg),
      spread(total.arrival_elevation_spread_deg), place.x, place.y, place.z, decibel_field(link.expected_gain),
      link.expected_gain > 0 ? fmt::format("{:.2f}", link.prediction_error_db) : "", spread(link.sampling_error_db),
      scene.transmitters[link.transmitter].antenna.beams.empty() ? "" : std::to_string(link.beam),
      decibel_field(link.expected_gain, scene.transmitters[link.transmitter].fed_dbm()));
}

using RowsOf = std::string (*)(const Scene&, const Link&, const std::string& lead);

/// Formats links on all threads, a block at a time.
void append_link_rows(OutputFile& file, const Outcome& outcome, const std::string& lead, RowsOf rows_of) {
  constexpr size_t kBlock = 1024;
  const std::vector<Link>& links = outcome.results.paths->links;
  for (size_t first = 0; first < links.size(); first += kBlock) {
    std::vector<std::string> rows(std::min(kBlock, links.size() - first));
    parallel_each(
        rows.size(), [&](size_t i) { rows[i] = rows_of(outcome.scene, links[first + i], lead); }, 16);
    std::string block;
    for (const std::string& row : rows) block += row;
    file.append(block);
  }
}

template <class Value>
ResponseSink<Value> file_sink(NpyWriter<Value>& writer, uint64_t first) {
  return [&writer, first](uint64_t index, std::span<const Value> values) { writer.write_at(first + index, values); };
}

std::string channel_file_name(const std::string& name, const std::optional<TimeSteps>& time) {
  return time ? file_of_steps(name) : name;
}

}  // namespace

ChannelFiles::ChannelFiles(const std::filesystem::path& folder, const Scene& scene, std::optional<TimeSteps> time)
    : time_(time),
      paths_(folder / channel_file_name("paths.csv", time)),
      receivers_(folder / channel_file_name("receivers.csv", time)) {
  const std::string lead = time ? "step,time_s," : "";
  paths_.append(lead + kPathColumns);
  receivers_.append(lead + kReceiverColumns);
  if (!scene.channel) return;
  const auto with_steps = [&](ArrayShape one) {
    if (time) one.insert(one.begin(), time->count);
    return one;
  };
  const ResponseShape shape = ResponseShape::of(scene);
  delays_.emplace(folder / channel_file_name("cir_tau.npy", time), with_steps(shape.delays()));
  for (const auto& [name, request] : responses_asked(*scene.channel))
    responses_.emplace_back(folder / channel_file_name(name + ".npy", time), with_steps(request.extents(shape)));
}

void ChannelFiles::add(const Outcome& outcome) {
  const std::string lead = time_ ? fmt::format("{},{:.12g},", added_, added_ * time_->step_s) : "";
  append_link_rows(paths_, outcome, lead, path_rows);
  append_link_rows(receivers_, outcome, lead, receiver_row);
  if (delays_) add_responses(outcome);
  ++added_;
}

void ChannelFiles::add_responses(const Outcome& outcome) {
  const ChannelSettings& channel = outcome.scene.channel.value();
  const ResponseShape shape = ResponseShape::of(outcome.scene);
  const ChannelTable table = channel_table(outcome.scene, *outcome.results.paths);
  emit_delays(table, channel.normalize_delays, file_sink(delays_.value(), added_ * size_of_extents(shape.delays())));
  auto writer = responses_.begin();
  for (const auto& [name, request] : responses_asked(channel))
    emit_response(table, request, file_sink(*writer++, added_ * size_of_extents(request.extents(shape))));
}

void ChannelFiles::close() {
  paths_.close();
  receivers_.close();
  if (delays_) delays_->close();
  for (auto& writer : responses_) writer.close();
}

void write_channel_files(const std::filesystem::path& folder, const Outcome& outcome) {
  ChannelFiles files(folder, outcome.scene, std::nullopt);
  files.add(outcome);
  files.close();
}

}  // namespace rfsim
