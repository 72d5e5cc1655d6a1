#include "bench/record/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "bench/record/statistics.hpp"
#include "bench/report/table.hpp"
#include "sim/map/layout.hpp"

namespace rfsim::bench {
namespace {

template <class T, class Predicate>
const T* first_where(const std::vector<T>& items, Predicate matches) {
  const auto found = std::find_if(items.begin(), items.end(), matches);
  return found == items.end() ? nullptr : &*found;
}

const std::vector<double>& kernel_samples(const Point& point) {
  return median(point.ray_kernel_ms) > 0 ? point.ray_kernel_ms : point.trace_ms;
}

}  // namespace

double Point::kernel_ms() const {
  return median(kernel_samples(*this));
}

double Point::noise() const {
  return relative_spread(kernel_samples(*this));
}

bool Point::on_axis(const std::string& axis) const {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

const SceneFacts* Record::scene(const std::string& name) const {
  return first_where(scenes, [&](const SceneFacts& s) { return s.name == name; });
}

const Point* Record::point(const Work& work, const Setup& setup) const {
  return first_where(points, [&](const Point& p) { return p.measured() && p.setup == setup && p.work == work; });
}

const Profile* Record::profile(const Work& work) const {
  return first_where(profiles, [&](const Profile& p) { return p.work == work; });
}

const Job* Record::job(const std::string& name) const {
  return first_where(jobs, [&](const Job& j) { return j.name == name; });
}

const JobRun* Job::run(uint32_t sms) const {
  return first_where(runs, [&](const JobRun& r) { return r.sms == sms; });
}

const PassProfile* Job::profile(const std::string& pass) const {
  return first_where(profiles, [&](const PassProfile& p) { return p.pass == pass; });
}

const ColdRun* Record::cold_run(const Work& work, const std::string& mode) const {
  return first_where(cold_runs,
                     [&](const ColdRun& r) { return !r.wall_ms.empty() && r.work == work && r.mode == mode; });
}

std::vector<const Point*> Record::along_rays(const Setup& setup) const {
  std::vector<const Point*> line;
  for (const Point& p : points) {
    if (p.measured() && p.setup == setup && p.work.scene == reference.scene && p.work.depth == reference.depth) {
      line.push_back(&p);
    }
  }
  std::sort(line.begin(), line.end(), [](const Point* a, const Point* b) { return a->work.rays < b->work.rays; });
  return line;
}

std::vector<const Point*> Record::along_scenes(const std::string& family, const Setup& setup) const {
  std::vector<const Point*> line;
  for (const SceneFacts& facts : scenes) {
    const Point* p = point(reference_on(facts.name), setup);
    if (p && facts.family == family) line.push_back(p);
  }
  std::ranges::sort(line, {}, [&](const Point* p) { return scene(p->work.scene)->triangles; });
  return line;
}

std::vector<Setup> Record::setups() const {
  std::set<Setup> found;
  for (const Point& p : points) {
    if (p.measured()) found.insert(p.setup);
  }
  return {found.begin(), found.end()};
}

LaunchOverrides launch_overrides(const Setup& setup, uint64_t rays) {
  // What older codes hard-wire: enough blocks to fill a card of 15 SMs with 2,048 threads on each.
  constexpr uint32_t kFixedBlock = 256, kFixedGrid = 120;
  const auto divide_up = [](uint64_t a, uint64_t b) { return (a + b - 1) / b; };
  LaunchOverrides overrides;
  if (setup.launches != 0) overrides.batch = setup.launches == 1 ? kMaxRays : divide_up(rays, setup.launches);
  if (setup.policy == Policy::fixed_grid) overrides = {kFixedBlock, kFixedGrid};
  if (setup.policy == Policy::thread_per_ray) {
    // Each round is padded to whole blocks. A job beyond one grid's reach takes several launches.
    constexpr uint64_t kMostPerLaunch = uint64_t{1} << 30;
    const uint64_t launches = divide_up(rays, kMostPerLaunch);
    const uint64_t blocks = divide_up(divide_up(rays, launches * kLeastRounds), kFixedBlock) * kLeastRounds;
    overrides = {kFixedBlock, static_cast<uint32_t>(blocks), blocks * kFixedBlock};
  }
  return overrides;
}

std::string policy_name(Policy policy) {
  constexpr const char* kNames[] = {"adaptive", "fixed grid", "thread per ray", "best found"};
  return kNames[static_cast<size_t>(policy)];
}

std::string describe(const Setup& setup) {
  if (!setup.gpu) return fmt::format("CPU, {} thread{}", setup.threads, setup.threads == 1 ? "" : "s");
  std::string text = "GPU";
  if (setup.sms != 0) text += fmt::format(", {} SMs", setup.sms);
  if (setup.policy != Policy::adaptive) text += ", " + policy_name(setup.policy);
  if (setup.launches != 0) text += fmt::format(", {} launch{}", setup.launches, setup.launches == 1 ? "" : "es");
  if (setup.flushed) text += ", L2 flushed";
  if (setup.l1_kb != 0) text += fmt::format(", {} KB of L1", setup.l1_kb);
  return text;
}

std::string describe(const Work& work) {
  if (work.rays == 0) return work.scene;
  return fmt::format("{}, {} rays, depth {}", work.scene, count_text(work.rays), work.depth);
}

void check_same_work(const Record& record, const Point& point) {
  const Point* other = first_where(record.points, [&](const Point& p) {
    return p.measured() && p.work == point.work && p.setup.gpu == point.setup.gpu &&
           (p.segments != point.segments || p.checksum != point.checksum);
  });
  if (!other) return;
  throw std::runtime_error(fmt::format(
      "{}: two configurations did different work, so their times cannot be compared: ({}) traced {} segments with "
      "checksum {}, and ({}) {} with checksum {}",
      describe(point.work), describe(other->setup), other->segments, other->checksum, describe(point.setup),
      point.segments, point.checksum));
}

}  // namespace rfsim::bench
