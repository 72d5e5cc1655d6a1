#include "bench/report/chart.hpp"

#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

namespace rfsim::bench {
namespace {

using testing::HasSubstr;

/// The heights of a chart's only curve, in pixels.
std::vector<double> curve_heights(const std::string& svg) {
  std::istringstream points(svg.substr(svg.find("points=\"") + 8));
  std::vector<double> heights;
  for (double x = 0, y = 0; points >> x >> y;) heights.push_back(y);
  return heights;
}

TEST(Chart, RisesByEqualStepsForEqualFactors) {
  const std::string svg = Chart{"t", "x", "y", {{"a", {{1, 1}, {2, 0}, {3, 100}, {4, 1e4}}}}}.svg();
  const std::vector<double> heights = curve_heights(svg);
  ASSERT_EQ(heights.size(), 3U);
  EXPECT_GT(heights[0] - heights[1], 100);
  EXPECT_NEAR(heights[0] - heights[1], heights[1] - heights[2], 0.2);
  EXPECT_THAT(svg, HasSubstr(">1e3<"));
}

TEST(Chart, HasNoTickThatItsLabelWouldRound) {
  const std::string svg = Chart{"t", "x", "y", {{"a", {{1, 1.0e9}, {10, 1.11e9}}}}}.svg();
  EXPECT_THAT(svg, HasSubstr(">1.1e9<"));
  EXPECT_EQ(svg.find(">1.1e9<"), svg.rfind(">1.1e9<"));
}

}  // namespace
}  // namespace rfsim::bench
