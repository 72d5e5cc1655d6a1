#include "sim/analysis/responses.hpp"

#include <Eigen/Core>
#include <numeric>

#include "geometry/parallel.hpp"
#include "sim/device/world.hpp"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {
namespace {

using ResponseMatrix = Eigen::Matrix<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The rows of a response that belong to one link.
class LinkResponse {
 public:
  LinkResponse(const ChannelView& channels, const ResponseAxes& axes, size_t link)
      : channels_(channels),
        axes_(axes),
        ports_{static_cast<uint32_t>(link / channels.transmitter_count), 0,
               static_cast<uint32_t>(link % channels.transmitter_count), 0},
        paths_(channels.links[link].paths) {}

  void emit(const ResponseSink<std::complex<float>>& sink) {
    // Unless arrays are exact, all ports share the delays, and so one product serves many.
    const uint32_t together = channels_.pairs == nullptr ? channels_.transmitter_ports : 1;
    for (uint32_t heard = 0; heard < channels_.receiver_ports; ++heard) {
      ports_.receiver_port = heard;
      const uint64_t block =
          (uint64_t{ports_.receiver} * channels_.receiver_ports + heard) * channels_.transmitter_count +
          ports_.transmitter;
      for (uint32_t sent = 0; sent < channels_.transmitter_ports; sent += together) {
        if (axes_.kind == ResponseKind::cir) {
          fill_impulses(sent, together);
        } else {
          if (channels_.pairs != nullptr || heard == 0) fill_columns(sent);
          fill_sums(sent, together);
        }
        sink((block * channels_.transmitter_ports + sent) * (values_.size() / together),
             {values_.data(), static_cast<size_t>(values_.size())});
      }
    }
  }

 private:
  static std::complex<float> standard(Complex<float> z) { return {z.re, z.im}; }

  PortPath path_from(uint32_t port, uint32_t index) {
    ports_.transmitter_port = port;
    return channels_.between(ports_, index);
  }

  /// `put(port, path, time, amplitude)`, with ports counted from the first.
  template <class Put>
  void for_each_amplitude(uint32_t first, uint32_t count, const Put& put) {
    for (uint32_t port = 0; port < count; ++port) {
      for (uint32_t index = 0; index < paths_; ++index) {
        const PortPath path = path_from(first + port, index);
        for (uint32_t time = 0; time < axes_.times; ++time) put(port, index, time, standard(axes_.at_time(path, time)));
      }
    }
  }

  void fill_impulses(uint32_t first, uint32_t count) {
    values_.setZero(Eigen::Index{count} * channels_.most_paths, axes_.times);
    for_each_amplitude(first, count, [&](Eigen::Index port, uint32_t path, uint32_t time, auto amplitude) {
      values_(port * channels_.most_paths + path, time) = amplitude;
    });
  }

  void fill_columns(uint32_t port) {
    columns_.resize(paths_, axes_.columns);
    for (uint32_t index = 0; index < paths_; ++index) {
      const double delay_s = path_from(port, index).delay_s;
      for (uint32_t column = 0; column < axes_.columns; ++column)
        columns_(index, column) = standard(axes_.in_column(delay_s, column));
    }
  }

  void fill_sums(uint32_t first, uint32_t count) {
    amplitudes_.resize(Eigen::Index{count} * axes_.times, paths_);
    for_each_amplitude(first, count, [&](Eigen::Index port, uint32_t path, uint32_t time, auto amplitude) {
      amplitudes_(port * axes_.times + time, path) = amplitude;
    });
    values_.noalias() = amplitudes_ * columns_;
  }

  const ChannelView& channels_;
  const ResponseAxes& axes_;
  ChannelView::Ports ports_;
  uint32_t paths_;
  ResponseMatrix amplitudes_, columns_, values_;
};

}  // namespace

ResponseShape ResponseShape::of(const Scene& scene) {
  const ChannelSettings& channel = scene.channel.value();
  ResponseShape shape{scene.receivers.size(), 0, scene.transmitters.size(), 0, channel.max_paths, channel.exact_arrays};
  const auto make_room = [](uint64_t& ports, const Antenna& antenna) {
    ports = std::max(ports, uint64_t{antenna.polarizations()} * antenna.array.elements());
  };
  for (const Receiver& each : scene.receivers) make_room(shape.receiver_ports, each.antenna);
  for (const Transmitter& each : scene.transmitters) make_room(shape.transmitter_ports, each.antenna);
  if (scene.random_receivers) {
    shape.receivers += scene.random_receivers->count;
    make_room(shape.receiver_ports, scene.random_receivers->antenna);
  }
  return shape;
}

ResponseShape ResponseShape::of(const ChannelTable& table) {
  const ChannelView view = table.view(false);
  return {table.receivers.size(), view.receiver_ports, view.transmitter_count,
          view.transmitter_ports, table.most_paths,    table.is_exact};
}

std::vector<uint64_t> ResponseShape::delays() const {
  if (is_exact) return {receivers, receiver_ports, transmitters, transmitter_ports, paths};
  return {receivers, transmitters, paths};
}

uint64_t ResponseRequest::columns() const {
  if (kind == ResponseKind::taps) return channel.taps.value().last - channel.taps->first + 1;
  return frequencies_hz.empty() ? channel.subcarriers : frequencies_hz.size();
}

std::vector<uint64_t> ResponseRequest::extents(const ResponseShape& shape) const {
  const bool is_cir = kind == ResponseKind::cir;
  return {shape.receivers,
          shape.receiver_ports,
          shape.transmitters,
          shape.transmitter_ports,
          is_cir ? shape.paths : channel.time_steps,
          is_cir ? channel.time_steps : columns()};
}

ResponseAxes ResponseRequest::axes() {
  const uint32_t carrier = channel.subcarriers / 2;
  if (kind == ResponseKind::cfr && frequencies_hz.empty()) {
    for (uint32_t i = 0; i < channel.subcarriers; ++i)
      frequencies_hz.push_back((static_cast<double>(i) - carrier) * channel.spacing_hz);
  }
  const TapSettings taps = channel.taps.value_or(TapSettings{});
  return {kind,
          channel.time_steps,
          static_cast<uint32_t>(columns()),
          1 / channel.sampling_frequency_hz,
          frequencies_hz.data(),
          taps.bandwidth_hz,
          taps.first};
}

std::vector<std::pair<std::string, ResponseRequest>> responses_asked(const ChannelSettings& channel) {
  std::vector<std::pair<std::string, ResponseRequest>> asked{{"cir_a", {ResponseKind::cir, channel}},
                                                             {"cfr", {ResponseKind::cfr, channel}}};
  if (channel.taps) asked.emplace_back("taps", ResponseRequest{ResponseKind::taps, channel});
  return asked;
}

uint64_t size_of_extents(const std::vector<uint64_t>& extents) {
  const double size = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<double>());
  if (size > 0x1p50) throw InputError("the responses would take petabytes; ask for fewer time steps, paths or columns");
  return static_cast<uint64_t>(size);
}

void emit_response(const ChannelTable& table, ResponseRequest request, const ResponseSink<std::complex<float>>& sink) {
  const ChannelView channels = table.view(request.channel.normalize_delays);
  const ResponseAxes axes = request.axes();
  parallel_each(
      table.links.size(), [&](size_t link) { LinkResponse(channels, axes, link).emit(sink); }, 1);
}

void emit_delays(const ChannelTable& table, bool normalizes, const ResponseSink<float>& sink) {
  ChannelView channels = table.view(normalizes);
  if (!table.is_exact) channels.receiver_ports = channels.transmitter_ports = 1;
  const uint64_t rows_each =
      uint64_t{channels.receiver_ports} * channels.transmitter_count * channels.transmitter_ports;
  const auto emit_receiver = [&](size_t receiver) {
    std::vector<float> delays;
    for (uint64_t row = receiver * rows_each; row < (receiver + 1) * rows_each; ++row) {
      for (uint32_t path = 0; path < table.most_paths; ++path)
        delays.push_back(static_cast<float>(channels.between(channels.ports_at(row), path).delay_s));
    }
    sink(receiver * delays.size(), delays);
  };
  parallel_each(table.receivers.size(), emit_receiver, 16);
}

std::shared_ptr<void> compute_response(const std::shared_ptr<Processor>& backend, const ChannelTable& table,
                                       ResponseRequest request) {
  const uint64_t size = size_of_extents(request.extents(ResponseShape::of(table)));
  World empty({}, {}, backend);
  Uploads uploads(*backend);
  ResponseAxes axes = request.axes();
  axes.frequencies_hz = uploads.share(request.frequencies_hz);
  std::shared_ptr<void> values = backend->allocate_to_give_away(std::max<uint64_t>(size, 1) * sizeof(Complex<float>));
  const ChannelView channels =
      table.view(request.channel.normalize_delays, [&](const auto& array) { return uploads.share(array); });
  empty.run(PathPass{ResponsePass{channels, axes, static_cast<Complex<float>*>(values.get())}}, {size});
  backend->take_work();
  return values;
}

}  // namespace rfsim
