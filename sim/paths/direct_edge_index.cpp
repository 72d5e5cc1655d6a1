#include "sim/paths/direct_edge_index.hpp"

namespace rfsim {

DirectEdgeIndex::DirectEdgeIndex(Processor& backend, std::vector<Sighting> lit, const std::vector<Edge>& edges,
                                 uint32_t max_depth)
    : index_(std::async(backend.is_host() ? std::launch::deferred : std::launch::async, index, std::move(lit),
                        std::cref(edges), max_depth)),
      arrays_(backend) {}

DirectEdgeIndex::Index DirectEdgeIndex::index(std::vector<Sighting> lit, const std::vector<Edge>& edges,
                                              uint32_t max_depth) {
  std::erase_if(lit,
                [](const Sighting& sighting) { return !sighting.feature.is_edge() || sighting.relay != Relay::none; });
  std::vector<Vec3d> starts;
  starts.reserve(lit.size());
  for (const Sighting& sighting : lit) starts.push_back(edges[sighting.feature.index()].start);
  const std::vector<uint32_t> order = spatial_order(starts);
  Index made;
  std::vector<Box<double>> boxes;
  for (uint32_t walls = 0; walls < max_depth; ++walls) {
    for (const uint32_t i : order) {
      if (lit[i].interactions != walls) continue;
      const Edge& edge = edges[lit[i].feature.index()];
      made.sightings.push_back(lit[i]);
      const EdgeSight& sight = lit[i].edge;
      made.stretches.push_back({edge.start.as<float>(), edge.direction.as<float>(), sight.image.along_m,
                                sight.image.radius_m, sight.begin_m, sight.end_m});
      boxes.emplace_back().add(edge.start);
      boxes.back().add(edge.start + edge.direction * edge.length);
    }
    made.behind_at_most.push_back(static_cast<uint32_t>(made.sightings.size()));
  }
  made.runs = HostBoxRuns(boxes);
  return made;
}

const DirectEdges& DirectEdgeIndex::view() {
  if (!index_.valid()) return view_;
  const Index made = index_.get();
  view_ = {arrays_.copy(made.sightings), arrays_.copy(made.stretches), made.runs.upload(arrays_),
           arrays_.copy(made.behind_at_most), static_cast<uint32_t>(made.sightings.size())};
  return view_;
}

}  // namespace rfsim
