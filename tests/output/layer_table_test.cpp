#include "sim/network/layer_table.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/files.hpp"
#include "io/format/npy.hpp"
#include "io/geo/gdal.hpp"
#include "io/results/planned_files.hpp"
#include "rfsim/job.hpp"
#include "tests/support/files.hpp"

namespace rfsim {
namespace {

constexpr const char* kSceneWithEveryLayer = R"(
frequency: 3.5 GHz
prediction: expected
origin: {lat: 48, lon: 11}
geometry: [{ground: {size: 200}, material: concrete}, {box: {min: [5, 5, 0], max: [15, 15, 9]}, material: brick}]
transmitters:
  - {position: [0, 0, 12], antenna: {array: {rows: 1, cols: 2}, beams: [{azimuth: -20}, {azimuth: 20}]}}
  - {position: [-15, 0, 12]}
map: {size: [40, 32], cell: 4, delay_spread: true, building_height: true, by_building: true}
solver: {rays: 1000}
)";

/// Bit for bit, so that NaN equals NaN.
template <class T>
void expect_file_of_layer(const std::filesystem::path& file, const ArrayShape& shape, const std::vector<T>& values) {
  if constexpr (std::is_same_v<T, uint16_t> || std::is_same_v<T, uint32_t>) {
    ADD_FAILURE() << "no .npy file is written for the type of " << file;
  } else {
    const std::vector<T> stored = read_npy<T>(file, shape);
    EXPECT_TRUE(bytes_of(stored) == bytes_of(values)) << file;
  }
}

TEST(LayerTable, EveryRecordReachesItsFiles) {
  const test::TemporaryFolder folder;
  JobRequest request;
  request.scene_file = folder.write("scene.yaml", kSceneWithEveryLayer);
  request.out = folder.path() / "out";
  request.backend.choice = BackendChoice::cpu;
  const Outcome outcome = run_job(request);
  const MapResults& map = outcome.results.map.value();
  const std::string report = read_bytes(request.out / "report.html", 15'000'000);
  std::set<std::string> planned;
  for (const PlannedFile& file : planned_files(outcome.scene, JobKind::plain)) planned.insert(file.name);
  const auto file = [&](const std::string& name) {
    EXPECT_THAT(planned, testing::Contains(name));
    return request.out / name;
  };
  const ArrayShape flat{8, 10}, stack{2, 8, 10};

  for (const LayerRecord& record : layer_table()) {
    SCOPED_TRACE(record.name);
    const auto check = [&](const auto& values) {
      EXPECT_FALSE(values.empty());
      if (record.is(LayerRecord::kNoArray)) return;
      expect_file_of_layer(file(std::string(record.name) + ".npy"),
                           record.plane == LayerRecord::kAllRanks ? stack : flat, values);
    };
    record.visit(check, outcome.network.value(), map);
    if (record.look.title == nullptr) continue;
    const std::string name = record.look.name != nullptr ? record.look.name : record.name;
    EXPECT_TRUE(exists(file(&record == &layer_table().front() ? "map.png" : name + ".png")));
    EXPECT_EQ(exists(file(name + ".tif")), gdal_is_available());
    EXPECT_NE(report.find("id=\"blob-" + name + "\""), std::string::npos);
  }
  const auto check = [&](TransmitterRecord record, const auto& values) {
    EXPECT_EQ(values.size(), 2 * map.grid.cells());
    if (record.name != nullptr) expect_file_of_layer(file(std::string(record.name) + ".npy"), stack, values);
  };
  for_each_transmitter_layer(check, map);
}

TEST(LayerTable, EveryLayerHasOneRecord) {
  const NetworkMaps network{};
  std::multiset<const void*> members;
  for (const LayerRecord& record : layer_table())
    record.visit([&](const auto& layer) { members.insert(&layer); }, network);
  for (const void* member : members) EXPECT_EQ(members.count(member), 1U);
  const size_t other_bytes = sizeof network.deviations + sizeof(std::vector<NetworkMaps>) + sizeof network.frequency_hz;
  EXPECT_EQ(members.size() * sizeof(std::vector<float>), sizeof network - other_bytes);

  const PerTransmitter<Input> pointers;
  std::set<const void*> walked;
  for_each_transmitter_layer([&](TransmitterRecord, const auto& layer) { walked.insert(&layer); }, pointers);
  EXPECT_EQ(walked.size() * sizeof(void*), sizeof pointers);
}

}  // namespace
}  // namespace rfsim
