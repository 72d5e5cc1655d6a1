// Architects draw a wall as its two faces. Traced so, it would be crossed twice.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "io/geo/floor_plan.hpp"

namespace rfsim {
namespace {

constexpr double kSameLineM = 0.002;

/// A straight piece of a line, or of a wall's middle.
struct Stroke {
  Vec3d from, to;
  size_t kind;  ///< Strokes of one kind have one layer, material and height.
  double thickness_m = 0;

  [[nodiscard]] double span() const { return length(to - from); }
  [[nodiscard]] Vec3d along() const { return normalized(to - from); }
  [[nodiscard]] Vec3d at(double distance) const { return from + along() * distance; }
  [[nodiscard]] bool is_parallel_to(const Stroke& other) const {
    return std::abs(cross(along(), other.along()).z) < 0.035;
  }
  /// How far from a point, along a direction, this stroke's line lies.
  [[nodiscard]] double crossing(Vec3d point, Vec3d direction) const {
    return cross(from - point, along()).z / cross(direction, along()).z;
  }
  [[nodiscard]] bool reaches(Vec3d point, double slack) const {
    const double distance = dot(point - from, along());
    return distance >= -slack && distance <= span() + slack;
  }
};

/// Finds the strokes that come near another.
class StrokeGrid {
 public:
  StrokeGrid(const std::vector<Stroke>& strokes, double reach_m) {
    Box<double> box;
    for (const Stroke& stroke : strokes) {
      box.add(stroke.from);
      box.add(stroke.to);
    }
    cell_m_ = std::max(2 * reach_m, length(box.size()) / 1000);
    for (size_t i = 0; i < strokes.size(); ++i) walk(strokes[i], 0, [&](int64_t cell) { cells_[cell].push_back(i); });
  }

  [[nodiscard]] std::vector<size_t> near(const Stroke& stroke) const {
    std::vector<size_t> found;
    walk(stroke, 1, [&](int64_t cell) {
      if (const auto members = cells_.find(cell); members != cells_.end())
        found.insert(found.end(), members->second.begin(), members->second.end());
    });
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  template <class Visit>
  void walk(const Stroke& stroke, int round, const Visit& visit) const {
    const int steps = static_cast<int>(2 * stroke.span() / cell_m_) + 1;
    for (int step = 0; step <= steps; ++step) {
      const Vec3d point = (stroke.from + (stroke.to - stroke.from) * (1.0 * step / steps)) / cell_m_;
      for (int i = -round; i <= round; ++i) {
        for (int j = -round; j <= round; ++j)
          visit((std::llround(point.x) + i) * 1'000'003 + std::llround(point.y) + j);
      }
    }
  }

  double cell_m_;
  std::unordered_map<int64_t, std::vector<size_t>> cells_;
};

/// A stretch of a stroke, and the wall that it is a face of.
struct Stretch {
  double begin, end;
  double offset = 0, thickness = 0;  ///< Of the wall's middle, to the left.
  bool is_drawn_here = true;         ///< Of a wall's faces, only one gives it.
};

class OutlineMerger {
 public:
  OutlineMerger(std::vector<Stroke> strokes, double thickest_m)
      : strokes_(std::move(strokes)), thickest_m_(thickest_m + kSameLineM) {}

  std::vector<Stroke> merge() {
    const StrokeGrid grid(strokes_, 2 * thickest_m_);
    for (size_t i = 0; i < strokes_.size(); ++i) add_walls_of(i, grid.near(strokes_[i]));
    drop_end_faces();
    join_ends();
    return std::move(walls_);
  }

 private:
  /// Where all strokes of a wall agree on which side is which.
  static Vec3d left_of(const Stroke& stroke) {
    const Vec3d left = cross({0, 0, 1}, stroke.along());
    return dot(left, Vec3d{0.5403, 0.8415, 0}) > 0 ? left : -left;
  }

  [[nodiscard]] Stretch stretch_of(size_t index, double begin, double end, const std::vector<size_t>& parallel) const {
    const Stroke& stroke = strokes_[index];
    const Vec3d middle = stroke.at((begin + end) / 2), left = left_of(stroke);
    std::vector<std::pair<double, size_t>> faces{{0, index}};
    for (const size_t other : parallel) {
      const double offset = strokes_[other].crossing(middle, left);
      // The ends of a short pier face each other too, but are not as long as they are apart.
      if (strokes_[other].reaches(middle, 0) &&
          std::min(stroke.span(), strokes_[other].span()) > 1.05 * std::abs(offset))
        faces.emplace_back(std::abs(offset) < kSameLineM ? 0 : offset, other);
    }
    std::ranges::sort(faces);
    for (size_t first = 0, last = 0;; first = ++last) {
      while (last + 1 < faces.size() && faces[last + 1].first - faces[first].first <= thickest_m_) ++last;
      if (faces[last].first < 0) continue;
      return {begin, end, (faces[first].first + faces[last].first) / 2, faces[last].first - faces[first].first,
              faces[first].second == index};
    }
  }

  void add_walls_of(size_t index, std::vector<size_t> parallel) {
    const Stroke& stroke = strokes_[index];
    std::erase_if(parallel, [&](size_t other) {
      return other == index || strokes_[other].kind != stroke.kind || !stroke.is_parallel_to(strokes_[other]);
    });
    std::vector<double> cuts{0, stroke.span()};
    for (const size_t other : parallel) {
      for (const Vec3d end : {strokes_[other].from, strokes_[other].to})
        cuts.push_back(std::clamp(dot(end - stroke.from, stroke.along()), 0.0, stroke.span()));
    }
    std::ranges::sort(cuts);
    std::vector<Stretch> stretches;
    for (size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] - cuts[i - 1] > 1e-6) append(stretches, stretch_of(index, cuts[i - 1], cuts[i], parallel));
    }
    // At a corner or a junction one face breaks off, and the wall goes on.
    std::vector<Stretch> whole;
    for (size_t i = 0; i < stretches.size(); ++i) {
      Stretch stretch = stretches[i];
      if (stretch.thickness == 0 && stretches.size() > 1 && stretch.end - stretch.begin <= thickest_m_) {
        const Stretch& beside = stretches[i > 0 ? i - 1 : 1];
        stretch = {stretch.begin, stretch.end, beside.offset, beside.thickness, stretch.is_drawn_here};
      }
      append(whole, stretch);
    }
    for (const Stretch& stretch : whole) {
      const Vec3d aside = left_of(stroke) * stretch.offset;
      if (stretch.is_drawn_here)
        walls_.push_back(
            {stroke.at(stretch.begin) + aside, stroke.at(stretch.end) + aside, stroke.kind, stretch.thickness});
    }
  }

  static void append(std::vector<Stretch>& stretches, const Stretch& next) {
    const bool goes_on = !stretches.empty() && stretches.back().is_drawn_here == next.is_drawn_here &&
                         std::abs(stretches.back().offset - next.offset) < kSameLineM &&
                         std::abs(stretches.back().thickness - next.thickness) < kSameLineM;
    if (goes_on) {
      stretches.back().end = next.end;
    } else {
      stretches.push_back(next);
    }
  }

  void drop_end_faces() {
    const StrokeGrid grid(walls_, thickest_m_);
    std::vector<Stroke> kept;
    for (const Stroke& line : walls_) {
      const auto ends_it = [&](size_t other) {
        const Stroke& wall = walls_[other];
        const Vec3d middle = (line.from + line.to) / 2.0;
        return wall.kind == line.kind && wall.thickness_m > 0 && line.span() < 1.5 * wall.thickness_m &&
               std::min(length(middle - wall.from), length(middle - wall.to)) < wall.thickness_m;
      };
      if (line.thickness_m > 0 || line.span() > 1.5 * thickest_m_ || std::ranges::none_of(grid.near(line), ends_it))
        kept.push_back(line);
    }
    walls_ = std::move(kept);
  }

  /// A line that ended on a wall's face now has to reach its middle, or stop there.
  void join_ends() {
    const std::vector<Stroke> loose = walls_;
    const StrokeGrid grid(loose, thickest_m_);
    for (Stroke& wall : walls_) {
      const Stroke before = wall;
      const std::vector<size_t> near = grid.near(before);
      for (Vec3d* end : {&wall.from, &wall.to}) {
        const Vec3d outwards = end == &wall.to ? before.along() : -before.along();
        double step = kFar;
        for (const size_t index : near) {
          const Stroke& other = loose[index];
          if (before.is_parallel_to(other)) continue;
          const double distance = other.crossing(*end, outwards),
                       slack = std::max(before.thickness_m, other.thickness_m);
          if (std::abs(distance) <= 0.75 * slack && std::abs(distance) < std::abs(step) &&
              other.reaches(*end + outwards * distance, slack))
            step = distance;
        }
        if (step != kFar) *end = *end + outwards * step;
      }
      if (dot(wall.to - wall.from, before.along()) < kSameLineM) wall.to = wall.from;
    }
    std::erase_if(walls_, [](const Stroke& wall) { return wall.from == wall.to; });
  }

  std::vector<Stroke> strokes_, walls_;
  double thickest_m_;
};

}  // namespace

void merge_wall_outlines(FeatureSet& set, double thickest_m) {
  std::map<std::tuple<std::string, std::map<std::string, std::string>, std::optional<double>>, size_t> kind_by_meaning;
  std::vector<Feature> kinds;
  std::vector<Stroke> strokes;
  for (Feature& feature : set.features) {
    if (feature.lines.empty()) continue;
    Feature kind;
    kind.layer = feature.layer;
    kind.height_m = feature.height_m;
    if (feature.tags.contains("material")) kind.tags["material"] = feature.tags["material"];
    const auto [entry, is_new] = kind_by_meaning.try_emplace({kind.layer, kind.tags, kind.height_m}, kinds.size());
    if (is_new) kinds.push_back(kind);
    for (const Polyline& line : std::exchange(feature.lines, {})) {
      for (size_t i = 1; i < line.size(); ++i) {
        const Stroke stroke{{line[i - 1].x, line[i - 1].y, 0}, {line[i].x, line[i].y, 0}, entry->second};
        if (stroke.span() > 1e-6) strokes.push_back(stroke);
      }
    }
  }
  if (strokes.empty()) return;
  for (const Stroke& wall : OutlineMerger(std::move(strokes), thickest_m).merge()) {
    Feature& feature = set.features.emplace_back(kinds[wall.kind]);
    feature.lines = {{wall.from, wall.to}};
    // In steps of 5 mm, so that a plan has few materials.
    if (const double rounded = std::round(wall.thickness_m * 200) / 200; rounded > 0) feature.thickness_m = rounded;
  }
}

}  // namespace rfsim
