#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "bench/model/forecast.hpp"
#include "bench/model/verdict.hpp"
#include "bench/report/answer.hpp"
#include "bench/report/findings.hpp"
#include "bench/report/report.hpp"

namespace rfsim::embedded {
std::string_view recorded_sweep();
}

namespace rfsim::bench {
namespace {

using SweepJson = nlohmann::ordered_json;

constexpr int kSweepFormatVersion = 2;

// Each stored type lists its fields once, for a visitor that reads or writes them.
#define RFSIM_FIELD(name) visit(#name, value.name);
#define RFSIM_STORED(Type, ...)                                                                    \
  template <class Visitor>                                                                         \
  void stored_fields(Type& value, const Visitor& visit) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RFSIM_FIELD, __VA_ARGS__))                            \
  }
RFSIM_STORED(Work, scene, rays, depth)
RFSIM_STORED(Setup, gpu, threads, sms, policy, launches, flushed, l1_kb)
RFSIM_STORED(LaunchReport, threads, launches, block, grid, rays_per_thread, sms, blocks_per_sm, registers, occupancy,
             waves, fill, sm_share)
RFSIM_STORED(Timings, load, build, device_init, upload, trace, download, write, total)
RFSIM_STORED(Point, work, setup, axes, skipped, rays, segments, kernel_segments, checksum, launch, ray_kernel_ms,
             cell_passes_ms, trace_ms, download_ms)
RFSIM_STORED(Trial, work, block, grid, ray_kernel_ms)
RFSIM_STORED(SceneFacts, name, family, fingerprint, fingerprint_method, held_out, triangles, bvh_bytes, cells,
             transmitters, load_ms, build_ms, upload_ms)
RFSIM_STORED(MissCurve, misses)
RFSIM_STORED(Profile, work, sampled_warps, warps, spans, segments, node_steps, triangle_steps, segment_steps,
             active_lanes, slowest_warp, sectors, touched_bytes, l1_sectors, l1_steps, l2_sectors)
RFSIM_STORED(ColdRun, work, mode, skipped, chosen_by_auto, wall_ms, timing_ms, cache_bytes)
RFSIM_STORED(Counters, work, l1_hit_rate, l2_hit_rate, active_lanes, l1_sectors, l2_sectors, instructions, dram_bytes)
RFSIM_STORED(Card, name, compute_capability, sms, clock_mhz, l2_mb, bandwidth_gb_s, memory_gb, threads_per_sm,
             blocks_per_sm, registers_per_sm, max_grid, issue_per_cycle, l1_kb, l2_partitions, alu_latency, l1_latency,
             l2_latency, dram_latency, fp64_lanes)
RFSIM_STORED(PassTally, pass, launches, items, steps, segments, ms, registers, block)
RFSIM_STORED(Ledger, tallies, waits, bytes_read, bytes_written, bytes_filled)
RFSIM_STORED(PassProfile, pass, segments_per_item, dry_run_warps, warps)
RFSIM_STORED(JobRun, sms, solver_ms, ledger)
RFSIM_STORED(PassSearch, pass, share, adaptive_ms, best_ms, block, most_waves)
RFSIM_STORED(PassCounters, pass, instructions, fp64_instructions, dram_bytes)
RFSIM_STORED(Job, name, summary, held_out, unmodelled, rays, device_bytes, prepare_ms, expected, profiles, runs,
             searches, counters)
RFSIM_STORED(Machine, cpu, threads, gpu, driver, runtime, native_code, context_ms, module_ms, version, build_flags)
RFSIM_STORED(Record, complete, elapsed_s, machine, reference, left_out, cards, scenes, points, trials, profiles,
             cold_runs, counters, jobs)
#undef RFSIM_STORED
#undef RFSIM_FIELD

template <class T>
constexpr bool kIsPlain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;
template <class T>
constexpr bool kIsList = false;
template <class T>
constexpr bool kIsList<std::vector<T>> = true;

template <class T>
SweepJson stored(const T& value) {
  if constexpr (std::is_same_v<T, double>) {
    return std::stod(fmt::format("{:.6g}", value));  // Further digits are noise, and would double the file.
  } else if constexpr (kIsPlain<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, Policy>) {
    return policy_name(value);
  } else if constexpr (std::is_same_v<T, std::optional<Card>>) {
    return value ? stored(*value) : SweepJson();
  } else if constexpr (kIsList<T>) {
    SweepJson list = SweepJson::array();
    for (const auto& item : value) list.push_back(stored(item));
    return list;
  } else {
    SweepJson object;
    stored_fields(const_cast<T&>(value), [&](const char* name, const auto& field) { object[name] = stored(field); });
    return object;
  }
}

template <class T>
void restore(const SweepJson& json, T& value) {
  if constexpr (kIsPlain<T>) {
    if (json.is_number() && json.get<double>() < 0) throw std::invalid_argument("it holds a negative number");
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, Policy>) {
    for (const Policy policy : {Policy::adaptive, Policy::fixed_grid, Policy::thread_per_ray, Policy::searched}) {
      value = policy;
      if (json == policy_name(policy)) return;
    }
    throw std::invalid_argument("it names an unknown policy, " + json.dump());
  } else if constexpr (std::is_same_v<T, std::optional<Card>>) {
    if (!json.is_null()) restore(json, value.emplace());
  } else if constexpr (kIsList<T>) {
    value.clear();
    for (const SweepJson& item : json) restore(item, value.emplace_back());
  } else {
    stored_fields(value, [&](const char* name, auto& field) { restore(json.at(name), field); });
  }
}

/// Brings a file of version 1 to version 2. Both releases 0.1 wrote version 1, and the first had fewer keys.
void migrate_sweep(SweepJson& json) {
  const auto add_fp64_lanes = [](SweepJson& card) {
    if (!card.is_null()) card.emplace("fp64_lanes", card_of_architecture(card.at("compute_capability")).fp64_lanes);
  };
  add_fp64_lanes(json.at("machine").at("gpu"));
  for (SweepJson& card : json.at("cards")) add_fp64_lanes(card);
  for (SweepJson& point : json.at("points")) point.at("setup").emplace("l1_kb", 0);
  for (SweepJson& run : json.at("cold_runs")) run.emplace("cache_bytes", 0);
  json.emplace("jobs", SweepJson::array());
  const auto rename_passes = [](SweepJson& list) {
    for (SweepJson& each : list) {
      if (each.at("pass") == "SketchPass") each["pass"] = "ImportancePass";
    }
  };
  for (SweepJson& job : json.at("jobs")) {
    rename_passes(job.at("counters"));
    rename_passes(job.at("expected").at("tallies"));
    for (SweepJson& run : job.at("runs")) rename_passes(run.at("ledger").at("tallies"));
    for (SweepJson& profile : job.at("profiles"))
      profile["dry_run_warps"] = profile.at("rehearsed_warps").get<double>();
  }
  for (SweepJson& scene : json.at("scenes")) {
    constexpr size_t kDigitsInFirstRelease = 16;
    scene["fingerprint_method"] = scene.at("fingerprint").get<std::string>().size() == kDigitsInFirstRelease ? 1 : 2;
  }
  json["format_version"] = 2;
}

/// What the analysis takes for granted.
void check_consistent(const Record& record) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  };
  const auto require_whole = [&](const Profile& p) {
    require(p.warps >= 1 && p.warps < 1e15, "a profile has an impossible number of warps");
    for (const MissCurve* curve : {&p.l1_sectors, &p.l1_steps, &p.l2_sectors}) {
      require(curve->misses.size() == MissCurve::kSizes, "a miss curve has the wrong length");
    }
  };
  const auto require_launched = [&](const Ledger& ledger) {
    for (const PassTally& tally : ledger.tallies)
      require(tally.launches > 0 && tally.items > 0 && tally.registers < 256, "a pass has an impossible launch");
  };
  for (const Point& p : record.points) {
    if (!p.measured()) continue;
    require(record.scene(p.work.scene) != nullptr, "a point's scene is not listed");
    require(p.kernel_ms() > 0, "a point took no time");
    require(!p.setup.gpu || record.machine.gpu, "it has points on a GPU but no GPU");
  }
  for (const Profile& p : record.profiles) {
    require(record.scene(p.work.scene) != nullptr, "a profile's scene is not listed");
    require_whole(p);
  }
  for (const Job& job : record.jobs) {
    for (const PassProfile& p : job.profiles) {
      require_whole(p.warps);
      require(p.segments_per_item > 0 && p.dry_run_warps > 0, "the profile of a pass is empty");
    }
    require(job.runs.empty() || record.machine.gpu, "it has jobs on a GPU but no GPU");
    require_launched(job.expected);
    for (const JobRun& run : job.runs) {
      require(median(run.solver_ms) > 0, "a job took no time");
      require_launched(run.ledger);
    }
    for (const PassSearch& search : job.searches) require(search.best_ms > 0, "a searched pass took no time");
  }
  std::vector<Card> cards = record.cards;
  if (record.machine.gpu) cards.push_back(*record.machine.gpu);
  for (const Card& card : cards) require(is_plausible(card), "a card lacks a size or a speed");
}

SweepJson derived_json(const Record& record, const Model& model) {
  SweepJson out;
  const Answer first = answer(record, model);
  out["answer"] = {
      {"question", first.question}, {"verdict", first.verdict}, {"points", first.points}, {"basis", first.basis}};
  for (const BarChart::Bar& bar : first.picture.bars)
    out["answer"]["bars"].push_back({{"label", bar.label}, {"ms", stored(bar.ms)}, {"predicted", bar.is_predicted}});
  out["findings"] = findings(record, model);
  out["model"]["fitted_here"] = model.fitted;
  out["model"]["median_unseen_error"] = stored(model.unseen_error());
  for (const CoefficientField& field : kCoefficientFields) out["model"][field.name] = stored(model.cost.*field.value);
  for (const JobCheck& check : check_jobs(record, model.jobs)) {
    out["job_checks"].push_back({{"job", check.job->name},
                                 {"sms", check.sms},
                                 {"measured_ms", stored(check.measured_ms)},
                                 {"from_counts_ms", stored(check.from_counts_ms)},
                                 {"from_host_ms", stored(check.from_host_ms)}});
  }
  if (!record.is_own_job()) return out;
  out["predicted_jobs"] = SweepJson::array();
  const double error = job_error(record, model);
  for (const JobForecast& f : forecast_job(record, model)) {
    SweepJson& job = out["predicted_jobs"].emplace_back();
    job["card"] = f.card->name;
    job["whole_s"] = stored(f.whole_ms / 1e3);
    job["error_s"] = stored(f.time.solver_ms() * error / 1e3);
    job["solver_s"] = stored(f.time.solver_ms() / 1e3);
    job["fits_memory"] = f.fits;
  }
  return out;
}

Record parse_record(std::string_view text, const Location& where) {
  try {
    SweepJson json = SweepJson::parse(text, [](int depth, SweepJson::parse_event_t, const SweepJson&) {
      if (depth > 16) throw std::invalid_argument("it is nested too deeply");
      return true;
    });
    if (!json.is_object() || json.value("format", "") != "rfsim sweep") {
      throw InputError(where, "not a sweep.json that rfsim --sweep wrote");
    }
    if (json.at("format_version") == 1) migrate_sweep(json);
    if (json.at("format_version") != kSweepFormatVersion) {
      throw InputError(where, fmt::format("format_version is {}, and this rfsim reads up to {}",
                                          json.at("format_version").dump(), kSweepFormatVersion));
    }
    Record record;
    restore(json, record);
    check_consistent(record);
    return record;
  } catch (const SweepJson::exception& error) {
    const std::string what = error.what();
    throw InputError(where, "not a whole sweep.json: " + what.substr(what.find(' ') + 1));
  } catch (const std::invalid_argument& error) {
    throw InputError(where, std::string("not a usable sweep.json: ") + error.what());
  }
}

}  // namespace

std::string record_json(const Record& record, const Model& model) {
  SweepJson json;
  json["format"] = "rfsim sweep";
  json["format_version"] = kSweepFormatVersion;
  json.update(derived_json(record, model));
  json.update(stored(record));
  for (size_t i = 0; i < record.points.size(); ++i) {
    const Point& point = record.points[i];
    if (!point.measured()) continue;
    const Verdict verdict = judge(record, point);
    SweepJson& out = json["points"][i];
    out["segments_per_s"] = stored(point.segments_per_s());
    out["verdict"] = verdict.name();
    out["evidence"] = verdict.evidence;
  }
  return json.dump(1, ' ', false, SweepJson::error_handler_t::replace) + '\n';
}

Record read_record(const std::filesystem::path& file) {
  return parse_record(read_text(file, limits::kYamlFileBytes), {file.string()});
}

const Record& recorded_sweep() {
  static const Record record = parse_record(embedded::recorded_sweep(), {"the recorded sweep"});
  return record;
}

}  // namespace rfsim::bench
