#include "sim/paths/channel_table.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/parallel.hpp"
#include "sim/paths/beams.hpp"

namespace rfsim {
namespace {

ResponseArray add_array(const Antenna& antenna, double frequency_hz, std::vector<Vec3f>& elements) {
  const ResponseArray array{frequency_hz, antenna.polarizations(), antenna.array.elements(), elements.size()};
  for (const Vec3d offset : element_offsets(antenna)) elements.push_back(offset.as<float>());
  return array;
}

void copy_ports(const std::array<std::complex<float>, 4>& ports, Complex<float>* copy) {
  for (size_t i = 0; i < ports.size(); ++i) copy[i] = {ports[i].real(), ports[i].imag()};
}

void fill_link(const Link& link, ResponseLink& row, ChannelTable& table) {
  if (link.paths.empty()) return;
  row.first_delay_s = link.paths.front().delay_s;
  const size_t pairs = link.element_paths.size() / row.paths;
  ResponsePath* next = &table.paths[row.first_path];
  size_t next_pair = row.first_pair;
  for (const uint32_t index : strongest_paths(link, row.paths)) {
    const Path& path = link.paths[index];
    *next = {{}, path.departure, path.arrival, path.delay_s, path.doppler_hz, index};
    copy_ports(path.ports, next++->ports);
    for (size_t i = 0; i < pairs; ++i) {
      const ElementPath& own = link.element_paths.at(path.first_element_path + i);
      table.pairs[next_pair] = {{}, own.more_delay_s, own.more_doppler_hz};
      copy_ports(own.ports, table.pairs[next_pair++].ports);
      const double delay_s = path.delay_s + own.more_delay_s;
      // The centres' own delay counts only if the first path is too weak to have elements' paths.
      row.first_delay_s = index == 0 && i == 0 ? delay_s : std::min(row.first_delay_s, delay_s);
    }
  }
}

}  // namespace

std::vector<uint32_t> strongest_paths(const Link& link, size_t most) {
  std::vector<uint32_t> places(link.paths.size());
  std::iota(places.begin(), places.end(), 0);
  if (places.size() <= most) return places;
  std::ranges::stable_sort(places, std::greater(), [&](uint32_t place) {
    return power_from_port(link.paths[place].ports, 0) + power_from_port(link.paths[place].ports, 1);
  });
  places.resize(most);
  std::ranges::sort(places);
  return places;
}

uint32_t ChannelTable::most_ports(const std::vector<ResponseArray>& arrays) {
  uint32_t most = 0;
  for (const ResponseArray& array : arrays) most = std::max(most, array.polarizations * array.elements);
  return most;
}

ChannelTable channel_table(const Scene& scene, const PathResults& results) {
  ChannelTable table;
  table.is_exact = scene.channel && scene.channel->exact_arrays;
  for (const Transmitter& each : scene.transmitters)
    table.transmitters.push_back(add_array(each.antenna, each.frequency_hz, table.elements));
  for (const Receiver& each : scene.receivers) table.receivers.push_back(add_array(each.antenna, 0, table.elements));
  table.most_paths = scene.channel.value_or(ChannelSettings{}).max_paths;

  const auto link_at = [&](size_t row) -> const Link& {
    return results.link(row % results.transmitters, row / results.transmitters);
  };
  uint64_t paths = 0, pairs = 0;
  for (size_t row = 0; row < results.links.size(); ++row) {
    table.links.push_back(
        {paths, pairs, 0, static_cast<uint32_t>(std::min<uint64_t>(link_at(row).paths.size(), table.most_paths)), 0});
    paths += table.links.back().paths;
    pairs += link_at(row).element_paths.size();
  }
  table.paths.resize(paths);
  table.pairs.resize(pairs);
  parallel_each(
      table.links.size(), [&](size_t row) { fill_link(link_at(row), table.links[row], table); }, 4);
  return table;
}

}  // namespace rfsim
