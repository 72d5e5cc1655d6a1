#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/antenna/pattern_file.hpp"
#include "tests/input/loading.hpp"

namespace rfsim::test {
namespace {

double gain_towards(const GainGrid& grid, int azimuth_deg, int elevation_deg) {
  return grid.gain_dbi.at((90 - elevation_deg) * grid.columns + (azimuth_deg + 360) % 360);
}

/// A beam 10 degrees right of the boresight and 4 below the horizon, and 25 dB weaker at the back.
std::string msi_text() {
  const auto cut = [](double peak_deg, double width_deg) {
    std::string rows;
    for (int angle = 0; angle < 360; ++angle) {
      const double loss = 12 * square(std::remainder(angle - peak_deg, 360) / width_deg);
      rows += fmt::format("{} {:.3f}\n", angle, std::min(loss, 25.0));
    }
    return rows;
  };
  return "NAME panel\nGAIN 14.85 dBd\nHORIZONTAL 360\n" + cut(10, 60) + "VERTICAL 360\n" + cut(4, 10);
}

TEST(PatternFile, KeepsBothCutsOfAnMsiFileAndCountsTheBackOnce) {
  Warnings warnings;
  const GainGrid grid = parse_msi_pattern(msi_text(), "panel.msi", warnings);
  EXPECT_NEAR(gain_towards(grid, 10, -4), 17, 1e-3);
  EXPECT_NEAR(gain_towards(grid, 40, -4), 14, 1e-3);
  EXPECT_NEAR(gain_towards(grid, -20, -4), 14, 1e-3);
  EXPECT_NEAR(gain_towards(grid, 10, 1), 14, 1e-3);
  EXPECT_NEAR(gain_towards(grid, 10, -9), 14, 1e-3);
  EXPECT_NEAR(gain_towards(grid, 190, -4), -8, 1e-3);
  EXPECT_TRUE(warnings.empty());

  const std::string text = msi_text();
  for (const std::string& saved : {lower_case(text), replace_all(text, ".", ","), replace_all(text, " ", "\t"),
                                   replace_all(text, "\n", "\n\n"), replace_all(text, " dBd", "")}) {
    EXPECT_EQ(parse_msi_pattern(saved, "panel.msi", warnings).gain_dbi, grid.gain_dbi);
  }
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("panel.msi:2: GAIN has no unit")));
}

TEST(PatternFile, NamesWhatIsWrongWithAnMsiFile) {
  const auto error = [](const std::string& text) {
    Warnings warnings;
    return input_error([&] { parse_msi_pattern(text, "panel.msi", warnings); });
  };
  const std::string text = msi_text();
  EXPECT_THAT(error(text.substr(0, text.rfind("300 "))),
              HasSubstr(":364: this cut should have 360 values, but has 300"));
  EXPECT_THAT(error(text.substr(0, text.find("VERTICAL"))), HasSubstr("no VERTICAL cut"));
  EXPECT_THAT(error(replace_all(text, "GAIN", "COMMENT")), HasSubstr("no GAIN line"));
  EXPECT_THAT(error(replace_all(text, "\n10 0.000", "\n10 nan")),
              HasSubstr("panel.msi:14: expected an angle and a loss"));
  EXPECT_THAT(error(text + text), HasSubstr("a second pattern"));
}

TEST(PatternFile, ReadsAGridAsAListOrAMatrix) {
  Warnings warnings;
  const GainGrid matrix =
      parse_csv_pattern("el/az,0,90,180,-90\n90,-9,-9,-9,-9\n0,8,2,-22,0\n-90,-5,-5,-5,-5\n", "grid.csv", warnings);
  const GainGrid list = parse_csv_pattern(
      "Azimuth;Elevation;Gain (dBi)\n0;90;-9\n0;0;8\n90;0;2\n180;0;-22\n270;0;0\n0;-90;-5\n", "grid.csv", warnings);
  EXPECT_EQ(list.gain_dbi, matrix.gain_dbi);
  EXPECT_EQ(gain_towards(list, 45, 0), 5);
  EXPECT_EQ(gain_towards(list, -45, 0), 4);
  EXPECT_EQ(gain_towards(list, 0, -45), 1.5);
  EXPECT_TRUE(warnings.empty());
  parse_csv_pattern("az,el,gain\n0,0,8\n30,0,5\n", "grid.csv", warnings);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("leaves out part of the sphere")));
}

TEST(PatternFile, MakersFilesPeakAtTheirStatedGain) {
  SKIP_WITHOUT_SHARED("data/antennas");
  for (const auto& [name, gain_dbi] :
       {std::pair("AMB4520R8v06_1845_P45_04T_y1.msi", 16.46 + 2.15), std::pair("B800A065-18-4E.pln", 13.6 + 2.15),
        std::pair("aw3939_3600_T0.msi", 11.1)}) {
    Warnings warnings;
    const GainGrid grid = read_pattern_file(shared_path("data/antennas") / name, 1e9, warnings).grid;
    EXPECT_NEAR(*std::max_element(grid.gain_dbi.begin(), grid.gain_dbi.end()), gain_dbi, 0.05) << name;
    EXPECT_TRUE(warnings.empty());
  }
}

}  // namespace
}  // namespace rfsim::test
