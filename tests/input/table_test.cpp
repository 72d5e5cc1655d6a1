#include "tests/input/loading.hpp"

namespace rfsim::test {
namespace {

class Tables : public SceneFolder {
 protected:
  [[nodiscard]] Scene with_table(const std::string& section, const std::string& table,
                                 const std::string& keys = "") const {
    folder.write("table.csv", table);
    const std::string rest = section == "transmitters" ? "frequency: 1 GHz\nmap: {size: 10}\n" : kMastAndMap;
    return load(rest + section + ": {file: table.csv, " + keys + "}");
  }
  [[nodiscard]] std::string table_error(const std::string& section, const std::string& table,
                                        const std::string& keys = "") const {
    return input_error([&] { static_cast<void>(with_table(section, table, keys)); });
  }
};

TEST_F(Tables, GiveTheSameReceiversHoweverTheyWereSaved) {
  for (const char* table :
       {"name,x,y,z\na,1.5,-2,3\nb,1200,5,6\n", "\uFEFFName;X;Y;Z\r\na;1,5;-2;3\r\nb;1200;5;6\r\n;;;\r\n",
        "sep=;\nname;x;y;z\na;1,5;-2;3\nb;1 200;5;6",
        "Drive test, May\n\nname\tx\ty\tz\n\na\t1.5\t\u22122\t3\nb\t1.2E+3\t5\t6\n",
        "\"z (cm)\",\"Name\",Y [m],x_km\n300,\"a\",-2,0.0015\n600,b,5,1.2\n",
        "name,x,y,z\n-,km,[m],(cm)\na,0.0015,-2,300\nb,1.2,5,600\n",
        "name  x     y  z\na     1.5  -2  3\nb     1200  5  6\n",
        "name,x,y,z\na,\"1,5\",-2,3 m\n# a note\nname,x,y,z\nb,1200,5,6,\n"}) {
    SCOPED_TRACE(table);
    const Scene scene = with_table("receivers", table);
    ASSERT_EQ(scene.receivers.size(), 2U);
    EXPECT_EQ(scene.receivers[0].name, "a");
    expect_near(scene.receivers[0].position, {1.5, -2, 3});
    expect_near(scene.receivers[1].position, {1200, 5, 6});
  }
}

TEST_F(Tables, AskWhereAMarkCouldBeDecimalsOrThousands) {
  const std::string table = "x;y;z\n1,200;5;6\n";
  EXPECT_THAT(table_error("receivers", table), HasSubstr("table.csv:2: x: in '1,200' the mark could stand for"));
  EXPECT_EQ(with_table("receivers", table, "decimal: comma").receivers[0].position.x, 1.2);
  EXPECT_EQ(with_table("receivers", table, "decimal: point").receivers[0].position.x, 1200);
  EXPECT_EQ(with_table("receivers", table + "0,5;0;0\n").receivers[0].position.x, 1.2);
}

TEST_F(Tables, NameTheRowAndCauseOfAMistake) {
  for (const auto& [table, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"x,y,z\n1,2,3\n1,n/a,3\n", "table.csv:3: y: expected a number, found 'n/a'"},
           {"x,y,z\n1,2,3\n1,,3\n", "table.csv:3: this row has no y"},
           {"name,x,y,z\na,-,-,-\nb,1,2,3\n", "table.csv:2: x: expected a number"},
           {"name,lat,lon,z\nend\n", "table.csv:2: this row has no position"},
           {"x,y,z\n1,5,2,3\n", "table.csv:2: this row has 4 cells"},
           {"x,y,z\n\"1,2,3\n", "table.csv:2: a quote is opened"},
           {"x,y,z\n", "table.csv:1: the table has a header and no rows"},
           {"x,y\n1,2\n", "needs a column z or height"},
           {"x,X,y,z\n1,2,3,4\n", "columns 1 and 2 could both be 'x'"},
           {"x (yards),y,z\n1,2,3\n", "unknown unit 'yards'"},
           {"1,2,3\n4,5,6\n", "needs a header row"},
           {"PK\3\4 and the rest of a workbook", "save it as CSV"}}) {
    EXPECT_THAT(table_error("receivers", table), HasSubstr(message));
  }
}

TEST_F(Tables, WarnOfATotalsRow) {
  EXPECT_THAT(warnings_of(with_table("receivers", "name,x,y,z\na,1,2,3\nTotal,1,2,3\n")),
              HasSubstr("table.csv:3: the last row looks like a total"));
}

TEST_F(Tables, GiveSitesWithMappedColumnsAndDefaults) {
  const Scene scene =
      with_table("transmitters",
                 "Site,Latitude,Longitude,AGL,Az,Tilt,freq_mhz,Power (W),pattern,owner\n"
                 "A,0,30,24,120,,3690,20,,x\n"
                 "B,0°0'3.6\"N,30.001,30,240,2,,,dipole,y\n",
                 "columns: {name: Site}, defaults: {pattern: sector, gain: 15, downtilt: 6, power: 40}");
  const Transmitter &a = scene.transmitters.at(0), &b = scene.transmitters.at(1);
  EXPECT_EQ(a.name, "A");
  EXPECT_EQ(a.frequency_hz, 3.69e9);
  EXPECT_NEAR(a.power_dbm, 43.01, 0.001);
  EXPECT_EQ(a.antenna.sector.gain_dbi, 15);
  EXPECT_EQ(a.antenna.downtilt_deg, 6);
  expect_near(b.position, {111.3195, 110.5743, 30}, 1e-3);  // A thousandth of a degree each way, on the equator.
  EXPECT_EQ(b.frequency_hz, 1e9);
  EXPECT_EQ(b.power_dbm, 40);
  EXPECT_EQ(b.antenna.pattern, Pattern::dipole);
  EXPECT_EQ(b.antenna.azimuth_deg, 240);
  EXPECT_EQ(b.antenna.downtilt_deg, 2);
  EXPECT_THAT(warnings_of(scene), HasSubstr("are not used: owner"));
  EXPECT_THAT(table_error("transmitters", "Site,x,y,z\nA,0,0,9\n", "columns: {name: Stie}"),
              HasSubstr("did you mean 'Site'?"));
}

TEST_F(Tables, GiveMeasurementsInGroups) {
  const std::string table = "cell,phone,x,y,rsrp_dbm\nmast,p,1,2,-80\nMAST,q,3,4,-90.5\nmast,p,5,6,\nmast,p,7,8,-70\n";
  const Scene scene = with_table("measurements", table, "height: 2, offset_by: phone");
  const Measurements& measurements = scene.measurements.value();
  ASSERT_EQ(measurements.points.size(), 3U);
  expect_near(measurements.points[1].position, {3, 4, 2});
  EXPECT_EQ(measurements.points[1].power_dbm, -90.5);
  EXPECT_THAT(measurements.group_names, testing::ElementsAre("p", "q"));
  EXPECT_EQ(measurements.points[1].group, 1U);
  EXPECT_EQ(measurements.points[2].group, 0U);
  EXPECT_THAT(warnings_of(scene), HasSubstr("no measured value and are left out (line 4)"));
  EXPECT_THAT(warnings_of(with_table("measurements", table + "mats,p,1,1,-80\n", "height: 2")),
              HasSubstr("are of other cells and are left out (line 6); no transmitter is named 'mats'"));
}

}  // namespace
}  // namespace rfsim::test
