#include "sim/physics/material.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

constexpr double kVacuumPermittivity = 8.8541878128e-12;

/// ITU-R P.2040-4 Table 3: permittivity a f^b and conductivity c f^d, f in GHz. Where ranges overlap, the first holds.
struct ItuRow {
  const char* name;
  double a, b, c, d;
  double min_ghz, max_ghz;
};

constexpr ItuRow kItuTable[] = {
    {"vacuum", 1, 0, 0, 0, 0.001, 100},
    {"concrete", 5.24, 0, 0.0462, 0.7822, 1, 100},
    {"concrete", 5.17, 0, 0.0145, 1.09, 110, 330},
    {"brick", 3.91, 0, 0.0238, 0.16, 1, 40},
    {"brick", 4.15, 0, 0.0006, 1.5712, 110, 330},
    {"plasterboard", 2.73, 0, 0.0085, 0.9395, 1, 100},
    {"plasterboard", 2.56, 0, 0.0001, 1.7799, 110, 330},
    {"plasterboard", 2.65, 0, 0.0002, 1.598, 100, 400},
    {"wood", 1.99, 0, 0.0047, 1.0718, 0.001, 100},
    {"wood", 1.82, 0, 0.0040, 1.0761, 110, 330},
    {"wood", 2.1183, 0, 0.0055, 1.1113, 100, 400},
    {"glass", 6.31, 0, 0.0036, 1.3394, 0.1, 100},
    {"glass", 5.79, 0, 0.0004, 1.658, 220, 450},
    {"glass", 6.5767, 0, 0.0012, 1.4697, 100, 400},
    {"ceiling_board", 1.48, 0, 0.0011, 1.0750, 1, 100},
    {"ceiling_board", 1.52, 0, 0.0029, 1.029, 220, 450},
    {"ceiling_board", 1.2567, 0, 0.00013, 1.454, 100, 400},
    {"chipboard", 2.58, 0, 0.0217, 0.7800, 1, 100},
    {"chipboard", 2.16, 0, 0.0023, 1.359, 100, 200},
    {"plywood", 2.71, 0, 0.33, 0, 1, 40},
    {"plywood", 1.94, 0, 0.0067, 0.9982, 110, 330},
    {"plywood", 2.17, 0, 0.0063, 1.045, 100, 400},
    {"marble", 7.074, 0, 0.0055, 0.9262, 1, 60},
    {"marble", 7.94, 0, 0.0001, 1.7330, 110, 330},
    {"marble", 8.62, 0, 0.0027, 1.15, 100, 400},
    {"floorboard", 3.66, 0, 0.0044, 1.3515, 50, 100},
    {"floorboard", 5.27, 0, 2.22e-17, 7.3413, 220, 300},
    {"floorboard", 5.27, 0, 0.0003, 2.0298, 300, 400},
    {"floorboard", 5.27, 0, 49.8726, 0, 400, 450},
    {"floorboard", 3.1575, 0, 0.001675, 1.32775, 100, 400},
    {"metal", 1, 0, 1e7, 0, 1, 100},
    {"very_dry_ground", 3, 0, 0.00015, 2.52, 1, 10},
    {"medium_dry_ground", 15, -0.1, 0.035, 1.63, 1, 10},
    {"wet_ground", 30, -0.4, 0.15, 1.30, 1, 10},
    {"clear_acrylic", 2.58, 0, 0.0001, 1.6524, 110, 330},
    {"vinyl_tile", 3.62, 0, 0.0051, 0.8422, 1, 40},
    {"carpet_tile", 2.08, 0, 0.0009, 0.82, 1, 40},
    {"asphalt_concrete", 4.83, 0, 0.0108, 1.3969, 1, 40},
};

/// How far a frequency lies outside a row's range, as a ratio; 1 inside it.
double range_excess(const ItuRow& row, double ghz) {
  return std::max({1.0, row.min_ghz / ghz, ghz / row.max_ghz});
}

const ItuRow& nearest_row(const Material& material, double ghz) {
  const ItuRow* best = nullptr;
  for (const ItuRow& row : kItuTable) {
    if (material.itu_name != row.name) continue;
    if (best == nullptr || range_excess(row, ghz) < range_excess(*best, ghz)) best = &row;
  }
  if (best == nullptr) {
    throw InputError(fmt::format("material '{}' needs a permittivity and a conductivity", material.name));
  }
  return *best;
}

/// The permittivity at which a slab loses `loss_db` head on. It absorbs what it does not reflect; if it reflects too
/// much as it is, it is made more like air.
std::complex<double> permittivity_for_loss(double real_part, double thickness_rad, double loss_db) {
  const auto loses_enough = [&](std::complex<double> trial) {
    const Slab<double> slab{{trial.real(), trial.imag()}, 0, {thickness_rad}, WallKind::slab};
    return norm(slab_response(slab, 1.0).transmission.te) <= std::pow(10, -loss_db / 10);
  };
  const bool reflects_enough = loses_enough(real_part);
  std::complex<double> low = reflects_enough ? 1 : real_part, high{real_part, reflects_enough ? 0 : -1e15};
  for (int halving = 0; halving < 100; ++halving) {
    const std::complex<double> middle = (low + high) / 2.0;
    (loses_enough(middle) ? high : low) = middle;
  }
  return high;
}

template <class Real>
Slab<Real> homogeneous_slab(const Material& material, double frequency_hz) {
  const std::complex<double> permittivity = relative_permittivity(material, frequency_hz);
  // Far beyond any metal, and still safe to square in single precision.
  const Complex<double> bounded{permittivity.real(), std::max(permittivity.imag(), -1e15)};
  const double thickness_rad = thickness_of(material) * (2 * std::numbers::pi * frequency_hz / kSpeedOfLight);
  if (std::isinf(thickness_rad)) return {bounded.as<Real>(), 0, {}, WallKind::half_space};
  return {bounded.as<Real>(), 0, {static_cast<Real>(thickness_rad)}, WallKind::slab};
}

}  // namespace

const std::vector<std::string>& itu_material_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const ItuRow& row : kItuTable) {
      if (all.empty() || all.back() != row.name) all.emplace_back(row.name);
    }
    return all;
  }();
  return names;
}

std::optional<Material> itu_material(const std::string& name) {
  const auto& names = itu_material_names();
  if (std::find(names.begin(), names.end(), name) == names.end()) return std::nullopt;
  Material material;
  material.name = material.itu_name = name;
  return material;
}

std::complex<double> relative_permittivity(const Material& material, double frequency_hz) {
  if (!material.layers.empty()) return relative_permittivity(material.layers.front(), frequency_hz);
  const double ghz = frequency_hz / 1e9;
  if (material.loss_db && std::isfinite(material.thickness_m)) {
    constexpr double kLightWall = 3;  // Between wood and brick.
    const double own = material.itu_name.empty() ? kLightWall : nearest_row(material, ghz).a;
    return permittivity_for_loss(material.permittivity.value_or(own),
                                 material.thickness_m * 2 * std::numbers::pi * frequency_hz / kSpeedOfLight,
                                 *material.loss_db);
  }
  double permittivity = material.permittivity.value_or(0);
  double conductivity = material.conductivity.value_or(0);
  if (!material.permittivity || !material.conductivity) {
    const ItuRow& row = nearest_row(material, ghz);
    if (!material.permittivity) permittivity = row.a * std::pow(ghz, row.b);
    if (!material.conductivity) conductivity = row.c * std::pow(ghz, row.d);
  }
  // ITU-R P.2040-3 equation (9b).
  return {permittivity, -conductivity / (2 * std::numbers::pi * frequency_hz * kVacuumPermittivity)};
}

double conductivity_of(const Material& material, double frequency_hz) {
  return -relative_permittivity(material, frequency_hz).imag() * 2 * std::numbers::pi * frequency_hz *
         kVacuumPermittivity;
}

double thickness_of(const Material& material) {
  double sum = material.layers.empty() ? material.thickness_m : 0;
  for (const Material& layer : material.layers) sum += layer.thickness_m;
  return sum;
}

uint32_t first_layer_of(const std::vector<Material>& materials, size_t material) {
  size_t first = materials.size();
  for (size_t i = 0; i < material; ++i) first += materials[i].layers.size();
  return static_cast<uint32_t>(first);
}

template <class Real>
std::vector<Slab<Real>> make_slabs(const Scene& scene, double frequency_hz) {
  std::vector<Slab<Real>> slabs(scene.materials.size());
  for (size_t i = 0; i < scene.materials.size(); ++i) {
    const Material& material = scene.materials[i];
    Slab<Real> slab = homogeneous_slab<Real>(material, frequency_hz);
    slab.scattering = roughness_of(material, scene, frequency_hz);
    if (!material.layers.empty()) {
      slab.kind = WallKind::layered;
      slab.layers = {static_cast<uint32_t>(slabs.size()), static_cast<uint32_t>(material.layers.size()), 0};
      for (const Material& layer : material.layers) slabs.push_back(homogeneous_slab<Real>(layer, frequency_hz));
    }
    if (is_facade(material, scene.buildings)) {
      slab.table = slabs.data();
      const double loss_db =
          material.layers.empty()
              ? material.loss_db.value_or(facade_loss_db(scene.buildings.entry, frequency_hz))
              : -10 * std::log10(std::max<double>(norm(slab_response(slab, Real(1)).transmission.te), 1e-30));
      slab = {slab.permittivity, slab.scattering, {}, WallKind::facade};
      slab.entry_loss_db = static_cast<Real>(1 + loss_db) - 1;  // Stored results repeat only with this rounding.
    }
    slabs[i] = slab;
  }
  return slabs;
}

template std::vector<Slab<float>> make_slabs(const Scene&, double);
template std::vector<Slab<double>> make_slabs(const Scene&, double);

std::optional<std::string> range_warning(const Material& material, double frequency_hz) {
  for (Material layer : material.layers) {
    layer.name = material.name;
    if (auto warning = range_warning(layer, frequency_hz)) return warning;
  }
  if (!material.layers.empty() || material.loss_db || (material.permittivity && material.conductivity))
    return std::nullopt;
  const double ghz = frequency_hz / 1e9;
  const ItuRow& row = nearest_row(material, ghz);
  if (range_excess(row, ghz) <= 1) return std::nullopt;
  return fmt::format(
      "material '{}': ITU-R P.2040 gives {} for {:g} to {:g} GHz; its formula is extrapolated to {:g} GHz",
      material.name, row.name, row.min_ghz, row.max_ghz, ghz);
}

}  // namespace rfsim
