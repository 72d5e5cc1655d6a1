#include "python/channels.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "python/numpy.hpp"
#include "sim/device/processor.hpp"
#include "sim/scene/checks.hpp"

namespace rfsim {
namespace {

std::shared_ptr<Processor> gpu_of(const PythonDevice& device) {
  if (device.backend->is_host())
    throw InputError("these results come from the CPU; for tensors on a GPU, solve with backend='gpu'");
  return std::static_pointer_cast<Processor>(device.backend);
}

/// An object with `__dlpack__`.
nb::object gpu_tensor(std::shared_ptr<void> memory, const std::vector<size_t>& shape, nb::dlpack::dtype type, int gpu) {
  auto* held = new std::shared_ptr<void>(std::move(memory));
  const nb::capsule owner(held, [](void* block) noexcept { delete static_cast<std::shared_ptr<void>*>(block); });
  return nb::cast(nb::ndarray<nb::array_api>(held->get(), shape.size(), shape.data(), owner, nullptr, type,
                                             nb::device::cuda::value, gpu));
}

nb::object upload_array(const PythonDevice& device, const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& array) {
  const std::shared_ptr<Processor> gpu = gpu_of(device);
  std::shared_ptr<void> memory = gpu->allocate_to_give_away(std::max<size_t>(array.nbytes(), 1));
  gpu->copy_in(memory.get(), array.data(), array.nbytes());
  gpu->wait();
  return gpu_tensor(std::move(memory), {array.shape_ptr(), array.shape_ptr() + array.ndim()}, array.dtype(),
                    device.gpu);
}

nb::tuple response_array(const ChannelTable& table, const std::string& kind, const nb::dict& keys,
                         std::vector<double> frequencies_hz, const PythonDevice* device) {
  const ResponseRequest request{
      kind == "cir" ? ResponseKind::cir : (kind == "cfr" ? ResponseKind::cfr : ResponseKind::taps),
      channel_settings(keys), std::move(frequencies_hz)};
  const std::vector<uint64_t> extents = request.extents(ResponseShape::of(table));
  std::vector<std::complex<float>> values;
  std::shared_ptr<void> on_gpu;
  {
    const nb::gil_scoped_release unlocked;
    if (device != nullptr) {
      on_gpu = compute_response(gpu_of(*device), table, request);
    } else {
      values.resize(size_of_extents(extents));
      emit_response(table, request, memory_sink(values.data()));
    }
  }
  return nb::make_tuple(on_gpu ? gpu_tensor(on_gpu, extents, nb::dtype<std::complex<float>>(), device->gpu)
                               : numpy_owning(std::move(values), extents),
                        extents);
}

nb::object delay_array(const ChannelTable& table, bool normalizes) {
  const std::vector<uint64_t> extents = ResponseShape::of(table).delays();
  std::vector<float> delays(size_of_extents(extents));
  emit_delays(table, normalizes, memory_sink(delays.data()));
  return numpy_owning(std::move(delays), extents);
}

// Pickles hold these records as bytes. One that changes needs a new version there, and a migration.
static_assert(sizeof(ResponseLink) == 32 && sizeof(ResponsePath) == 72 && sizeof(PairPath) == 40 &&
              sizeof(ResponseArray) == 24);

template <class Table, class Visit>
void for_each_table_array(Table& table, const Visit& visit) {
  visit("links", table.links);
  visit("paths", table.paths);
  visit("pairs", table.pairs);
  visit("transmitters", table.transmitters);
  visit("receivers", table.receivers);
  visit("elements", table.elements);
}

nb::dict table_state(const ChannelTable& table) {
  nb::dict state;
  for_each_table_array(table, [&](const char* name, const auto& items) {
    state[name] = nb::bytes(items.data(), items.size() * sizeof items[0]);
  });
  state["most_paths"] = table.most_paths;
  state["is_exact"] = table.is_exact;
  return state;
}

ChannelTable table_from_state(const nb::dict& state) {
  ChannelTable table;
  for_each_table_array(table, [&](const char* name, auto& items) {
    const auto bytes = nb::cast<nb::bytes>(state[name]);
    items.resize(bytes.size() / sizeof items[0]);
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof items[0]);
  });
  table.most_paths = nb::cast<uint64_t>(state["most_paths"]);
  table.is_exact = nb::cast<bool>(state["is_exact"]);
  return table;
}

}  // namespace

ChannelTable channels_of(const Outcome& outcome) {
  if (!outcome.results.paths) throw InputError("the scene has no receivers");
  return channel_table(outcome.scene, *outcome.results.paths);
}

ChannelSettings channel_settings(const nb::dict& keys) {
  ChannelSettings channel;
  // Clamped, so that the check names what is allowed.
  const auto whole = [&](const char* key, int64_t least) {
    return std::clamp<int64_t>(nb::cast<int64_t>(keys[key]), least, INT32_MAX);
  };
  channel.subcarriers = whole("subcarriers", 0);
  channel.spacing_hz = nb::cast<double>(keys["spacing"]);
  channel.normalize_delays = nb::cast<bool>(keys["normalize_delays"]);
  channel.time_steps = whole("num_time_steps", 0);
  channel.sampling_frequency_hz = nb::cast<double>(keys["sampling_frequency"]);
  if (keys.contains("bandwidth")) {
    channel.taps = {nb::cast<double>(keys["bandwidth"]), static_cast<int>(whole("l_min", INT32_MIN)),
                    static_cast<int>(whole("l_max", INT32_MIN))};
  }
  check_channel(channel);
  return channel;
}

nb::dict channel_keys(const ChannelSettings& channel) {
  nb::dict keys;
  keys["subcarriers"] = channel.subcarriers;
  keys["spacing"] = channel.spacing_hz;
  keys["normalize_delays"] = channel.normalize_delays;
  keys["num_time_steps"] = channel.time_steps;
  keys["sampling_frequency"] = channel.sampling_frequency_hz;
  if (!channel.taps) return keys;
  keys["bandwidth"] = channel.taps->bandwidth_hz;
  keys["l_min"] = channel.taps->first;
  keys["l_max"] = channel.taps->last;
  return keys;
}

void bind_channels(nb::module_& module) {
  nb::class_<PythonDevice>(module, "Device").def("upload", &upload_array);
  nb::class_<ChannelTable>(module, "Channels")
      .def("response", &response_array, nb::arg("kind"), nb::arg("keys"), nb::arg("frequencies"),
           nb::arg("device").none())
      .def_ro("most_paths", &ChannelTable::most_paths)
      .def("delays", &delay_array)
      .def("state", &table_state)
      .def_static("from_state", &table_from_state);
}

}  // namespace rfsim
