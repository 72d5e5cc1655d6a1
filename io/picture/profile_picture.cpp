#include "io/picture/profile_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/picture/figure.hpp"

namespace rfsim {
namespace {

constexpr Color kProfileGround = rgb(0xb9a27a), kProfileBuilt = rgb(0x7a7f87), kProfileLine = rgb(0x24466e);
constexpr Color kFresnelZone = rgb(0xd5e4f5), kFresnelCore = rgb(0xa6c5e8);
/// ITU-R P.530 section 2.2.2: a link with this much of the first zone's radius clear is as good as free.
constexpr double kClearShare = 0.6;

PlotArea area_of_profile(const LinkProfile& profile) {
  double low = std::min(profile.from_z, profile.to_z), high = std::max(profile.from_z, profile.to_z);
  for (size_t step = 0; step < profile.top_z.size(); ++step) {
    for (const double z :
         {profile.ground_z[step], profile.top_z[step], profile.line_z(step) - profile.fresnel_radius_m(step),
          profile.line_z(step) + profile.fresnel_radius_m(step)}) {
      low = std::fmin(low, z);
      high = std::fmax(high, z);
    }
  }
  const double margin = 0.08 * (high - low);
  return {0, low - margin, profile.run_m, high + margin, 1500, 600};
}

}  // namespace

void write_profile_picture(const std::filesystem::path& path, const Scene& scene, const LinkProfile& profile) {
  const PlotArea area = area_of_profile(profile);
  std::vector<LegendEntry> legend{{"line of sight", kProfileLine},
                                  {"first Fresnel zone", kFresnelZone},
                                  {"60% of it", kFresnelCore},
                                  {"tightest place", kMarkerColor},
                                  {"geometry", kProfileBuilt}};
  if (scene.terrain) legend.push_back({"terrain", kProfileGround});
  Figure figure(area, Figure::legend_margin_px(legend, area.height));
  for (int y = 0; y < area.height; ++y) {
    const double z = std::lerp(area.max_y, area.min_y, (y + 0.5) / area.height);
    for (int x = 0; x < area.width; ++x) {
      const size_t step = x * profile.top_z.size() / area.width;
      const double radii = std::abs(z - profile.line_z(step)) / profile.fresnel_radius_m(step);
      Color& pixel = figure.plot_row(y)[x];
      if (radii < 1) pixel = radii < kClearShare ? kFresnelCore : kFresnelZone;
      if (z < profile.top_z[step])
        pixel = mixed(pixel, z < profile.ground_z[step] + 0.1 ? kProfileGround : kProfileBuilt, radii < 1 ? 0.7F : 1);
    }
  }
  figure.canvas().line(figure.pixel_of(0, profile.from_z), figure.pixel_of(profile.run_m, profile.to_z), 3,
                       kProfileLine);
  const size_t tightest = profile.tightest;
  const double radii = profile.clearance_m(tightest) / profile.fresnel_radius_m(tightest);
  std::string verdict = "nothing lies below";
  if (!std::isnan(radii)) {
    figure.canvas().disc(figure.pixel_of(profile.share_at(tightest) * profile.run_m, profile.top_z[tightest]), 8,
                         kMarkerColor);
    verdict = radii < 0 ? fmt::format("blocked by {:.1f} m", -profile.clearance_m(tightest))
                        : fmt::format("{}, by {:.2f} Fresnel radii", radii < kClearShare ? "barely in sight" : "clear",
                                      radii);
  }
  figure.draw_legend(legend);
  figure.draw_axes(fmt::format("{} to {}: {}", short_label(scene.transmitters[profile.transmitter].name),
                               short_label(scene.receivers[profile.receiver].name), verdict),
                   "Distance (m)", scene.earth && scene.terrain ? "z with the Earth's bulge (m)" : "z (m)");
  figure.canvas().write_png(path);
}

}  // namespace rfsim
