#include "io/results/tables.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/format/escape.hpp"
#include "sim/plan/spectrum.hpp"

namespace rfsim {

std::string transmitters_csv(const Scene& scene) {
  std::string text =
      "index,name,x,y,z,frequency_hz,bandwidth_hz,power_dbm,azimuth_deg,downtilt_deg,technology,feeder_loss_db\n";
  for (size_t i = 0; i < scene.transmitters.size(); ++i) {
    const Transmitter& tx = scene.transmitters[i];
    text += fmt::format("{},{},{:.3f},{:.3f},{:.3f},{},{},{:g},{:g},{:g},{},{:g}\n", i, csv_field(tx.name),
                        tx.position.x, tx.position.y, tx.position.z, tx.frequency_hz, tx.bandwidth_hz, tx.power_dbm,
                        tx.antenna.azimuth_deg, tx.antenna.downtilt_deg, carrier_of(tx, scene.network).name(),
                        tx.feeder_loss_db);
  }
  return text;
}

std::string profile_picture_name(size_t transmitter, size_t receiver) {
  return fmt::format("profile_{}_{}.png", transmitter, receiver);
}

std::string profiles_csv(const Scene& scene, const std::vector<LinkProfile>& profiles) {
  std::string text = "tx,rx,distance_m,tightest_at_m,clearance_m,fresnel_radius_m,clearance_radii,picture\n";
  for (const LinkProfile& profile : profiles) {
    const double clearance_m = profile.clearance_m(profile.tightest),
                 radius_m = profile.fresnel_radius_m(profile.tightest);
    const std::string tightest =
        std::isnan(clearance_m)
            ? ",,,"
            : fmt::format("{:.2f},{:.2f},{:.2f},{:.3f}", profile.share_at(profile.tightest) * profile.run_m,
                          clearance_m, radius_m, clearance_m / radius_m);
    text += fmt::format("{},{},{:.2f},{},{}\n", csv_field(scene.transmitters[profile.transmitter].name),
                        csv_field(scene.receivers[profile.receiver].name), profile.run_m, tightest,
                        profile_picture_name(profile.transmitter, profile.receiver));
  }
  return text;
}

std::vector<TransmitterChange> transmitter_changes(const Outcome& outcome) {
  const Optimization& found = outcome.optimization.value();
  const auto angles = [&](const Antenna& antenna) {
    return std::array{antenna.azimuth_deg,
                      found.settings.electrical ? antenna.sector.electrical_tilt_deg : antenna.downtilt_deg};
  };
  std::vector<TransmitterChange> changes;
  // Those that are kept keep their order.
  auto next = outcome.scene.transmitters.begin();
  for (const Transmitter& before : found.transmitters_before) {
    const bool kept =
        next != outcome.scene.transmitters.end() && next->name == before.name && next->position == before.position;
    changes.push_back({before.name, kept, angles(before.antenna), angles(kept ? (next++)->antenna : before.antenna)});
  }
  return changes;
}

std::string changes_csv(const Outcome& outcome) {
  std::string text = "name,kept,azimuth_before_deg,azimuth_deg,tilt_before_deg,tilt_deg\n";
  for (const auto& [name, kept, before, after] : transmitter_changes(outcome))
    text +=
        fmt::format("{},{:d},{:g},{:g},{:g},{:g}\n", csv_field(name), kept, before[0], after[0], before[1], after[1]);
  return text;
}

}  // namespace rfsim
