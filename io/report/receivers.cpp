#include "io/report/receivers.hpp"

#include <tbb/parallel_for.h>

#include <nlohmann/json.hpp>

#include "io/format/compress.hpp"
#include "io/results/summary.hpp"
#include "rfsim/paths.hpp"

namespace rfsim {
namespace {

constexpr size_t kMostReportReceivers = 1000, kReportPathsPerReceiver = 30;
constexpr size_t kMostReceiverBytes = 2'500'000;

struct ReportPath {
  double power_dbm;
  const Link* link;
  const Path* path;
};

Json receiver_json(const Scene& scene, const PathResults& results, size_t receiver, const PlotArea& area) {
  std::vector<ReportPath> found;
  for (size_t tx = 0; tx < results.transmitters; ++tx) {
    const Link& link = results.link(tx, receiver);
    for (const Path& path : link.paths) {
      if (path.gain > 0) found.push_back({scene.transmitters[tx].fed_dbm() + 10 * std::log10(path.gain), &link, &path});
    }
  }
  const size_t kept = std::min(found.size(), kReportPathsPerReceiver);
  std::partial_sort(found.begin(), found.begin() + static_cast<ptrdiff_t>(kept), found.end(),
                    [](const ReportPath& a, const ReportPath& b) { return a.power_dbm > b.power_dbm; });
  Json paths = Json::array();
  for (size_t i = 0; i < kept; ++i) {
    const auto [power_dbm, link, path] = found[i];
    Json points = Json::array();
    for (const Vec3d point : link->points(*path)) points.push_back(report_position(point, area));
    paths.push_back({{"tx", link->transmitter},
                     {"interactions", link->letters(*path)},
                     {"power_dbm", rounded(power_dbm, 1)},
                     {"delay_ns", rounded(path->delay_s * 1e9, 1)},
                     {"points", std::move(points)}});
  }
  return {{"name", short_label(scene.receivers[receiver].name)},
          {"at", report_position(scene.receivers[receiver].position, area)},
          {"found", found.size()},
          {"paths", std::move(paths)}};
}

}  // namespace

std::array<double, 3> report_position(Vec3d position, const PlotArea& area) {
  const Vec3d offset = position - middle_of(area);
  return {rounded(offset.x, 2), rounded(offset.y, 2), rounded(offset.z, 2)};
}

PackedShapes pack_receivers(const Outcome& outcome, const PlotArea& area) {
  const PathResults* results = outcome.results.paths.get();
  if (results == nullptr || results->receivers == 0) return {};
  for (size_t kept = std::min(results->receivers, kMostReportReceivers);; kept /= 2) {
    std::vector<std::string> texts(kept);
    tbb::parallel_for(size_t{0}, kept, [&](size_t i) {
      texts[i] = json_text(receiver_json(outcome.scene, *results, i * results->receivers / kept, area), -1);
    });
    std::string list;
    for (const std::string& text : texts) list += (list.empty() ? "[" : ",") + text;
    std::string data = base64(zlib_compressed(list + "]"));
    if (data.size() <= kMostReceiverBytes) return {std::move(data), kept, results->receivers};
  }
}

}  // namespace rfsim
