#pragma once

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"
#include "sim/paths/kernel/records.hpp"

namespace rfsim {

/// Diffracted paths with less than this share of their link's power are not kept: 50 dB.
inline constexpr double kFaintestDiffraction = 1e-5;

/// A device with its antenna ready for use on the host.
struct Terminal {
  const Device* device;
  AntennaModel antenna;
};

/// Gathers the solved paths between two devices, and applies their antennas.
class LinkBuilder {
 public:
  LinkBuilder(const Terminal& transmitter, const Terminal& receiver, double frequency_hz);

  /// `interactions` is the list that the path's index refers to.
  void add(const FoundPath& found, const Interaction* interactions);

  /// See Target::floor. It depends on which paths have been added, but not on their order.
  [[nodiscard]] float floor();

  /// Keeps at most `most` diffracted paths, and as many scattered ones. Returns the share of the link's power that
  /// went with the diffracted paths over that limit.
  double finish(uint32_t most, Link& link);

  [[nodiscard]] size_t bytes() const {
    return entries_.size() * sizeof(Entry) + interactions_.size() * sizeof(Interaction);
  }

 private:
  struct Entry {
    Path path;
    double power;  ///< Between single elements; 0 once it is dropped.
    PathKind kind;
  };

  double sort_and_sum();
  std::vector<Entry*> strongest_first(PathKind kind);
  double drop_weak_diffraction(uint32_t most, double total);
  void thin_scattering(uint32_t most);

  Terminal transmitter_, receiver_;
  double wavelength_m_;
  std::vector<Entry> entries_;
  std::vector<Interaction> interactions_;
};

}  // namespace rfsim
