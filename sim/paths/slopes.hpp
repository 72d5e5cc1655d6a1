#pragma once

#include "rfsim/gradients.hpp"
#include "sim/paths/link_table.hpp"

namespace rfsim {

/// By parameter, at one frequency. Throws InputError for one that the scene does not have, or that has no derivative.
std::vector<ParameterEffect> effects_of(const Scene& scene, const std::vector<Parameter>& parameters,
                                        double frequency_hz);

/// Lists the parameters of the materials that a path meets.
class MaterialParameters {
 public:
  MaterialParameters(const Scene& scene, World& world, const std::vector<Parameter>& parameters);

  /// `index` is the path's own.
  void add_items(const PathList& list, uint32_t index, std::vector<SlopeItem>& items) const;

 private:
  const PreparedGeometry& geometry_;
  const EdgeSet* edges_;
  std::vector<std::vector<uint32_t>> of_material_;
};

/// The derivative of a path's gain with a beam, from that of its ports, and that of the beam if it turns about `axis`.
double gain_slope(const EvaluatedPath& path, const PortSlopes& slopes, const AntennaModel& beam, Vec3d axis = {});

/// Differentiates a scene's links, a batch at a time.
class SlopeFinder {
 public:
  SlopeFinder(const Scene& scene, World& world, std::vector<Parameter> parameters);

  void add(const PrunedBatch& batch);
  /// By link.
  std::vector<LinkSlopes> take() { return std::move(links_); }

 private:
  const Scene& scene_;
  World& world_;
  std::vector<Parameter> parameters_;
  MaterialParameters materials_;
  /// The angles of each device, and the weights of each transmitter.
  std::map<uint32_t, std::vector<uint32_t>> of_transmitter_, of_receiver_, weights_of_;
  std::vector<LinkSlopes> links_;
};

}  // namespace rfsim
