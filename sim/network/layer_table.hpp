#pragma once
// The layers of [y, x] as records, which downloads, strips, files, pictures and Python all walk.

#include <array>
#include <type_traits>
#include <variant>
#include <vector>

#include "rfsim/results.hpp"
#include "sim/plan/kernel/per_transmitter.hpp"

namespace rfsim {

/// How a layer is drawn, in pictures, GeoTIFFs and the report.
struct LayerLook {
  enum Colors {
    kEven,     ///< One scale over nearly all its values.
    kLevels,   ///< The same for levels in dB, of which the weakest are cut off.
    kDecades,  ///< Fixed classes, for values that no even scale would show.
    kServers,
    kBeams,
    kRanks,  ///< A count of the strongest transmitters.
    kLabels
  };
  struct Label {
    const char* text;
    uint32_t rgb;
  };

  const char* title = nullptr;  ///< Null if it is not drawn.
  Colors colors = kEven;
  const char* unit = "";
  double resolution = 1;          ///< The smallest difference worth showing.
  std::array<Label, 2> labels{};  ///< For the values 0 and 1, with kLabels.
  const char* name = nullptr;     ///< Of its pictures, if that is not the layer's.
};

struct LayerRecord {
  enum Trait : unsigned {
    kTraced = 1 << 0,        ///< It does not follow the scene's prediction.
    kGeometric = 1 << 1,     ///< It is neither traced nor expected.
    kNoArray = 1 << 2,       ///< It gets no .npy file and no Python array.
    kInSteps = 1 << 3,       ///< It gets a file of all time steps.
    kNotForWifi = 1 << 4,    ///< A Wi-Fi job does not draw it.
    kMain = 1 << 5,          ///< It is drawn for every height and band, and in the KMZ file.
    kMainForWifi = 1 << 6,   ///< The same, in a Wi-Fi job.
    kDrawnAssured = 1 << 7,  ///< It is drawn once more, as reached at the location probability.
  };
  /// In place of a plane of ServePass: the ranking's first, all of them as [rank, y, x], or none for a MapResults.
  enum RankingPlane : uint32_t { kBestRank = 1000, kAllRanks, kNoPlane };
  template <class Maps, class Value>
  using Member = std::vector<Value> Maps::*;

  const char* name;  ///< Of its files and its Python array.
  std::variant<Member<NetworkMaps, float>, Member<NetworkMaps, int32_t>, Member<NetworkMaps, uint8_t>,
               Member<MapResults, float>, Member<MapResults, uint32_t>, Member<MapResults, uint8_t>>
      member;
  uint32_t plane = kNoPlane;  ///< Among those of its type that ServePass writes.
  unsigned traits = 0;
  LayerLook look{};
  /// The usual ones of its coverage in the summary. Only a layer with some has that, and takes `map.classes`.
  std::vector<double> thresholds{};
  LayerOptions::Need need = nullptr;

  [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }

  /// Calls `use(values)` if one of `maps` is of the type that has this layer. They may be empty.
  template <class Use, class... Maps>
  void visit(const Use& use, Maps&... maps) const {
    const auto use_of = [&](auto pointer, auto& owner) {
      if constexpr (std::is_invocable_v<decltype(pointer), decltype(owner)>) use(owner.*pointer);
    };
    std::visit([&](auto pointer) { (use_of(pointer, maps), ...); }, member);
  }
  /// Of a layer that is known to be a network's floats.
  [[nodiscard]] const std::vector<float>& floats(const NetworkMaps& network) const {
    return network.*std::get<Member<NetworkMaps, float>>(member);
  }
};

/// In the order in which people are shown them.
const std::vector<LayerRecord>& layer_table();

}  // namespace rfsim
