#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <functional>
#include <vector>

#include "rfsim/kernel/vec.hpp"

namespace rfsim {

namespace nb = nanobind;

template <class Value>
using ArrayOf = nb::ndarray<const Value, nb::c_contig, nb::device::cpu>;

template <class Value>
nb::object numpy_view(const Value* values, const std::vector<size_t>& shape, nb::handle owner) {
  return nb::cast(nb::ndarray<nb::numpy, const Value>(values, shape.size(), shape.data(), owner));
}

template <class Value>
nb::object numpy_owning(std::vector<Value> values, std::vector<size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* held = new std::vector<Value>(std::move(values));
  const nb::capsule owner(held, [](void* vector) noexcept { delete static_cast<std::vector<Value>*>(vector); });
  return nb::cast(nb::ndarray<nb::numpy, Value>(held->data(), shape.size(), shape.data(), owner));
}

template <class Items, class Get>
nb::object numpy_column(const Items& items, const Get& get, std::vector<size_t> shape = {}) {
  std::vector<std::decay_t<decltype(std::invoke(get, items.front()))>> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(get, item));
  return numpy_owning(std::move(values), std::move(shape));
}

template <class Items, class Get>
nb::object numpy_positions(const Items& items, const Get& get) {
  std::vector<double> values;
  for (const auto& item : items) {
    const Vec3d point = std::invoke(get, item);
    values.insert(values.end(), {point.x, point.y, point.z});
  }
  return numpy_owning(std::move(values), {items.size(), 3});
}

}  // namespace rfsim
