#include "bench/model/outlook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rfsim::bench {
namespace {

std::string threshold_text(double triangles) {
  return triangles < 0 ? "always" : std::isinf(triangles) ? "never" : count_text(triangles);
}

/// The rays at which a card reaches half of the throughput that it has with the most rays.
std::string half_speed_text(const Record& record, const Model& model, const Card& card) {
  std::vector<XY> speeds;
  for (const Profile* p : profiles_along_rays(record)) {
    speeds.push_back({static_cast<double>(p->work.rays), p->warps / model.time_ms(*p, card)});
  }
  const auto rays = speeds.empty() ? std::nullopt : rises_through(speeds, speeds.back().y / 2);
  return rays ? count_text(*rays) : "-";
}

/// The most that any profiled job would gain from an L2 without limit.
double worst_l2_cost(const Record& record, const Model& model, const Card& card) {
  Card unlimited = card;
  unlimited.l2_mb = 1e6;
  double worst = 0;
  for (const Profile& p : record.profiles)
    worst = std::max(worst, model.time_ms(p, card) / model.time_ms(p, unlimited) - 1);
  return worst;
}

/// Compares two cards on every profiled job, each with its own launch policy.
std::string duel(const Record& record, const Model& model, const Card& old_card, const Card& new_card, Policy policy) {
  const Profile* closest = nullptr;
  double lowest = std::numeric_limits<double>::infinity(), highest = 0;
  uint64_t most_rays = 0;
  size_t wins = 0;
  for (const Profile& p : record.profiles) {
    const double ratio = model.time_ms(p, old_card, policy) / model.time_ms(p, new_card, policy);
    if (ratio < lowest) closest = &p;
    lowest = std::min(lowest, ratio);
    highest = std::max(highest, ratio);
    if (ratio >= 1) continue;
    ++wins;
    most_rays = std::max(most_rays, p.work.rays);
  }
  const std::string outcome = wins == 0 ? "a K40 never beats a P100"
                                        : fmt::format("a K40 beats a P100 on {} of {} jobs, with up to {} rays", wins,
                                                      record.profiles.size(), count_text(most_rays));
  return fmt::format(
      "Predicted: with {} launches {}. Its kernel takes {:.2f} to {:.1f} times as "
      "long, and does best on {}.",
      policy == Policy::adaptive ? "adaptive" : "15-SM fixed-grid", outcome, lowest, highest, describe(closest->work));
}

}  // namespace

std::vector<const Profile*> profiles_along_rays(const Record& record, const std::string& scene) {
  const std::string& name = scene.empty() ? record.reference.scene : scene;
  std::vector<const Profile*> line;
  for (const Profile& p : record.profiles) {
    if (p.work.scene == name && p.work.depth == record.reference.depth) line.push_back(&p);
  }
  std::sort(line.begin(), line.end(), [](const Profile* a, const Profile* b) { return a->work.rays < b->work.rays; });
  return line;
}

std::vector<XY> touched_by_size(const Record& record, const std::string& family) {
  std::vector<XY> touched;
  for (const SceneFacts& scene : record.scenes) {
    const Profile* profile = record.profile(record.reference_on(scene.name));
    if (profile && scene.family == family) touched.push_back({double(scene.triangles), profile->touched_bytes});
  }
  std::sort(touched.begin(), touched.end(), [](XY a, XY b) { return a.x < b.x; });
  return touched;
}

double outgrows_at(const Record& record, const std::string& family, double cache_bytes) {
  const std::vector<XY> touched = touched_by_size(record, family);
  if (!touched.empty() && touched.front().y >= cache_bytes) return -1;
  return rises_through(touched, cache_bytes).value_or(std::numeric_limits<double>::infinity());
}

Table card_table(const Record& record, const Model& model) {
  const Profile* reference = record.profile(record.reference);
  if (!reference) return {};
  Table table{
      "The transmitter's rays on other cards (predicted)",
      fmt::format("Rays to give every resident thread one, and to reach half speed, on {}. Triangles at which {} rays "
                  "touch more than a cache holds, as growing city / growing detail, within the sizes swept. L2 cost "
                  "is the most that any job of the sweep loses to misses in L2.",
                  record.reference.scene, count_text(record.reference.rays)),
      {"card", "SMs", "fills at", "half speed", "leaves L1 at", "leaves L2 at", "L2 cost", "segments/s"}};
  const auto leaves = [&](double bytes) {
    return threshold_text(outgrows_at(record, "city", bytes)) + " / " +
           threshold_text(outgrows_at(record, "detail", bytes));
  };
  for (const Card& card : record.cards) {
    const LaunchReport launch = launch_on(card, *profiles_along_rays(record).back(), Policy::adaptive, model.registers);
    table.rows.push_back({card.name, std::to_string(card.sms),
                          count_text(card.sms * launch.blocks_per_sm * launch.block),
                          half_speed_text(record, model, card), leaves(card.l1_bytes()), leaves(card.usable_l2_bytes()),
                          percent_text(worst_l2_cost(record, model, card)),
                          count_text(reference->warps * reference->segments / model.time_ms(*reference, card) * 1e3)});
  }
  return table;
}

std::vector<std::string> k40_against_p100(const Record& record, const Model& model) {
  const Card* k40 = find_card(record.cards, "K40");
  const Card* p100 = find_card(record.cards, "P100");
  if (!k40 || !p100 || record.profiles.empty()) return {};
  std::vector<std::string> sentences = {duel(record, model, *k40, *p100, Policy::adaptive),
                                        duel(record, model, *k40, *p100, Policy::fixed_grid)};

  Card k40_with_p100_caches = *k40;
  k40_with_p100_caches.l1_kb = p100->l1_kb;
  k40_with_p100_caches.l2_mb = p100->l2_mb;
  double gain = 0;
  for (const Profile& p : record.profiles) {
    gain = std::max(gain, 1 - model.time_ms(p, *k40) / model.time_ms(p, k40_with_p100_caches));
  }
  sentences.push_back(fmt::format(
      "Predicted: having its own cache sizes rather than a P100's saves a K40 at most {} of its time, so \"the scene "
      "fits the old card's cache\" {}.",
      percent_text(gain), gain < 0.1 ? "does not explain a win" : "can be part of the explanation"));
  return sentences;
}

}  // namespace rfsim::bench
