#include <gmock/gmock.h>

#include "base/files.hpp"
#include "io/format/escape.hpp"
#include "io/format/npy.hpp"
#include "io/picture/plan.hpp"
#include "io/report/packing.hpp"
#include "tests/support/files.hpp"

namespace rfsim {
namespace {

TEST(Npy, PiecesInAnyOrderGiveTheSameFile) {
  const test::TemporaryFolder folder;
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  write_npy(folder.path() / "whole.npy", {2, 3}, values);
  NpyWriter<float> pieces(folder.path() / "pieces.npy", {2, 3});
  pieces.write_at(4, std::span(values).subspan(4));
  EXPECT_THROW(pieces.close(), std::logic_error);
  pieces.write_at(0, std::span(values).first(4));
  pieces.close();

  const std::string bytes = read_bytes(folder.path() / "whole.npy", 1000);
  EXPECT_EQ(bytes, read_bytes(folder.path() / "pieces.npy", 1000));
  EXPECT_EQ(bytes.substr(128), bytes_of(values));
}

TEST(Escape, NamesStayText) {
  EXPECT_EQ(csv_field("north"), "north");
  EXPECT_EQ(csv_field("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field(" @x"), "' @x");
  EXPECT_EQ(html_text("<b a='1'>&"), "&lt;b a=&#39;1&#39;&gt;&amp;");
  EXPECT_EQ(script_safe_json("\"</script>\""), "\"\\u003c/script>\"");
}

TEST(Base64, MatchesTheVectorsOfRfc4648) {
  EXPECT_EQ(base64("f"), "Zg==");
  EXPECT_EQ(base64("fo"), "Zm8=");
  EXPECT_EQ(base64("foobar"), "Zm9vYmFy");
}

Scene scene_with_a_house(double floor_m) {
  auto mesh = std::make_shared<Mesh>();
  mesh->add_box({0, 0, floor_m}, {10, 20, floor_m + 8}, 0);
  Scene scene;
  scene.mesh = mesh;
  return scene;
}

double total_wall_length(const Scene& scene) {
  double total = 0;
  for (const WallLine& wall : wall_lines(scene, 1.5, {-50, -50, 50, 50}))
    total += std::hypot(wall.x1 - wall.x0, wall.y1 - wall.y0);
  return total;
}

TEST(Plan, WallsAreCutAtTheMapsHeightAboveTerrain) {
  EXPECT_NEAR(total_wall_length(scene_with_a_house(0)), 60, 1e-9);
  Scene on_a_hill = scene_with_a_house(500);
  on_a_hill.terrain = std::make_shared<Terrain>(Terrain{-50, -50, 100, 100, 2, 2, {500, 500, 502, 502}});
  EXPECT_NEAR(total_wall_length(on_a_hill), 60, 1e-9);
}

TEST(Plan, AMapAboveAllRoofsStillShowsTheBuildings) {
  EXPECT_GE(total_wall_length(scene_with_a_house(-100)), 60);
}

TEST(ColorScale, IgnoresOutliersAndNeverCollapses) {
  std::vector<float> values(5000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = -119 + static_cast<float>(i % 48);
  values.insert(values.end(), {-300, 50});
  EXPECT_EQ(scale_for(values, 100).low, -120);
  EXPECT_EQ(scale_for(values, 100).high, -70);
  EXPECT_GT(scale_for({5, 5}, 100).high, scale_for({5, 5}, 100).low);
}

}  // namespace
}  // namespace rfsim
