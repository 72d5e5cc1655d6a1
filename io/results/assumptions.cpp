#include "io/results/assumptions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/keys.hpp"

namespace rfsim {

std::string ClutterAccount::text() const {
  return from_data.empty() ? "assumed: " + assumed : "from " + listed(from_data) + "; assumed elsewhere: " + assumed;
}

ClutterAccount clutter_account(const Scene& scene) {
  const Clutter clutter = clutter_of(scene);
  ClutterAccount account{choices_of(keys::section_named("")->keys, "clutter")[static_cast<size_t>(clutter)], {}, ""};
  if (clutter == Clutter::none) return account;
  if (clutter == Clutter::furnished) {
    account.assumed = "furniture under every ceiling, and slightly rough walls";
    return account;
  }
  const std::pair<GroundCover, const char*> covers[] = {
      {GroundCover::trees, "mapped trees"},       {GroundCover::leafy, "parks"},
      {GroundCover::open, "water and open land"}, {GroundCover::road, "roads"},
      {GroundCover::sea, "the coastline"},        {GroundCover::built_up, "land use"}};
  for (const auto& [cover, name] : covers) {
    if (scene.ground_cover && std::ranges::count(scene.ground_cover->materials, static_cast<uint32_t>(cover)) > 0)
      account.from_data.emplace_back(name);
  }
  if (has_woodland(scene)) account.from_data.emplace_back("woods");
  if (scene.land_cover) account.from_data.emplace_back("land cover");
  if (clutter != Clutter::automatic) {
    account.assumed = clutter == Clutter::leafy ? "many trees" : "a town's trees, hedges and vehicles";
    return account;
  }
  account.assumed = "a town's trees, hedges and vehicles among buildings";
  if (scene.terrain && scene.earth && prediction_of(scene) == Prediction::expected)
    account.assumed += ", and for the expected level, hedges and copses in open country";
  return account;
}

}  // namespace rfsim
