#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/picture/layers.hpp"

namespace rfsim {

/// A wall seen from above.
struct WallLine {
  double x0, y0, x1, y1;
};

/// Where the geometry cuts a level at `height_m` (above the terrain, if any) within an area. If that level is clear of
/// all geometry, the outlines of upright faces.
std::vector<WallLine> wall_lines(const Scene& scene, double height_m, const PlotArea& area);

struct PlanPoint {
  Vec3d position;
  float value;  ///< NaN for none.
};

/// Pictures of a scene from above, with its walls and transmitters. Walls are found once for all of them, and several
/// can be drawn at once.
class PlanView {
 public:
  /// Over the cells of a map.
  PlanView(const Scene& scene, const MapGrid& grid);
  /// Around the transmitters and some points.
  PlanView(const Scene& scene, const std::vector<PlanPoint>& points);

  [[nodiscard]] const PlotArea& area() const { return area_; }
  [[nodiscard]] const std::vector<WallLine>& walls() const { return walls_; }

  void write_layer(const std::filesystem::path& path, const MapLayer& layer) const;
  void write_points(const std::filesystem::path& path, const std::vector<PlanPoint>& points, const ColorScale& scale,
                    const std::string& title, const std::string& label) const;

 private:
  PlanView(const Scene& scene, const PlotArea& area, double height_m);
  void draw_relief(Figure& figure) const;
  void draw_walls(Figure& figure) const;
  void draw_transmitters(Figure& figure) const;
  void finish(Figure& figure, const std::filesystem::path& path, const std::string& title) const;

  const Scene& scene_;
  PlotArea area_;
  std::vector<WallLine> walls_;
  std::vector<int8_t> relief_;          ///< Per pixel of the plot: light above 0, shade below. Empty without a terrain.
  std::vector<uint8_t> wall_coverage_;  ///< Per pixel of the plot.
};

}  // namespace rfsim
