#include "tests/physics/edge_integral.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <numbers>

namespace rfsim::test {
namespace {

/// A height above an edge's top, and the field there times the node's weight.
struct HeightSample {
  double t;
  std::complex<double> field;
};

/// Gauss-Legendre panels of eight nodes, each at most `panel` wide, from 0 to `reach`.
std::vector<HeightSample> quadrature(double reach, double panel) {
  constexpr std::array kNodes{0.1834346424956498, 0.5255324099163290, 0.7966664774136267, 0.9602898564975363};
  constexpr std::array kWeights{0.3626837833783620, 0.3137066458778873, 0.2223810344533745, 0.1012285362903763};
  const auto panels = static_cast<int>(std::ceil(reach / panel));
  const double half = reach / panels / 2;
  std::vector<HeightSample> samples;
  for (int i = 0; i < panels; ++i) {
    for (size_t n = 0; n < kNodes.size(); ++n) {
      for (const double side : {-1, 1}) samples.push_back({half * (2 * i + 1 + side * kNodes[n]), half * kWeights[n]});
    }
  }
  std::ranges::sort(samples, {}, &HeightSample::t);
  return samples;
}

std::complex<double> propagated(const std::vector<HeightSample>& from, double gap, double t, double fineness) {
  const double reach = 12 * fineness * std::sqrt(gap);
  std::complex<double> sum = 0;
  for (auto source = std::ranges::lower_bound(from, t - reach, {}, &HeightSample::t);
       source != from.end() && source->t < t + reach; ++source)
    sum += source->field * std::exp(-square(source->t - t) / (2 * gap));
  return sum / std::sqrt(2 * std::numbers::pi * gap);
}

}  // namespace

double edge_integral_db(const std::vector<KnifeEdge<double>>& edges, double length_m, double fineness) {
  const std::complex<double> root_j = std::polar(1.0, std::numbers::pi / 4);
  // The polyline through the edges' tops, from the string's start to its end.
  std::vector<KnifeEdge<double>> tops{{0, 0, 0}};
  tops.insert(tops.end(), edges.begin(), edges.end());
  tops.push_back({length_m, 0, 0});
  const auto gap = [&](size_t i) { return tops[i + 1].distance - tops[i].distance; };
  const auto slope = [&](size_t i) { return (tops[i].clearance - tops[i + 1].clearance) / gap(i); };

  std::vector<HeightSample> samples{{0, 1}};
  for (size_t i = 1; i + 1 < tops.size(); ++i) {
    const KnifeEdge<double>& edge = tops[i];
    const double turn = edge.bend + slope(i - 1) - slope(i);
    const double spread = std::sqrt(edge.distance * (1 - edge.distance / length_m));
    const double reach = fineness * std::min(edge.clearance + 6 * spread, 30 / edge.bend);
    const double finest = std::min({std::sqrt(gap(i - 1)), std::sqrt(gap(i)), 1.5 / std::abs(turn)});
    std::vector<HeightSample> next = quadrature(reach, 3 * finest / fineness);
    for (HeightSample& sample : next) {
      const std::complex<double> arriving = propagated(samples, gap(i - 1), sample.t, fineness);
      sample.field *= arriving == 0.0 ? 0 : arriving * std::exp(-turn * root_j * sample.t);
    }
    samples = std::move(next);
  }
  return 10 *
         std::log10(std::norm(propagated(samples, gap(edges.size()), 0, fineness)) * 2 * std::numbers::pi * length_m);
}

}  // namespace rfsim::test
