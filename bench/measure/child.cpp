#include "bench/measure/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <future>
#include <map>
#include <system_error>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "io/document/yaml.hpp"
#include "io/format/output_file.hpp"
#include "sim/device/processor.hpp"

namespace rfsim::bench {
namespace {

constexpr const char* kL1Sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* kL1Hits = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum";
constexpr const char* kL2Sectors = "lts__t_sectors_srcunit_tex_op_read.sum";
constexpr const char* kL2Hits = "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum";
constexpr const char* kWarpInstructions = "smsp__inst_executed.sum";
constexpr const char* kThreadInstructions = "smsp__thread_inst_executed.sum";
constexpr const char* kFp64Instructions = "smsp__inst_executed_pipe_fp64.sum";
constexpr const char* kAllDramBytes = "dram__bytes.sum";
constexpr const char* kDramBytes = "dram__bytes_read.sum";

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), pointers.begin(), [](std::string& s) { return s.data(); });
  return pointers;
}

std::string last_complaint(const std::filesystem::path& log) {
  std::ifstream file(log);
  std::string last = "no message";
  for (std::string line; std::getline(file, line);) {
    if (!trimmed(line).empty()) last = line;
    if (lower_case(line).find("error") != std::string::npos) break;
  }
  return last;
}

/// Over the launches in ncu's output, or over those of one kernel.
double sum_of_metric(const std::string& text, const std::string& metric, const std::string& kernel = "") {
  double sum = 0;
  LineReader lines(text);
  for (std::string_view line; lines.next(line);) {
    if (line.find(kernel) == line.npos || line.find('"' + metric + '"') == line.npos) continue;
    sum += std::strtod(replace_all(line.substr(line.rfind("\",\"") + 3), ",", "").c_str(), nullptr);
  }
  return sum;
}

uint64_t bytes_under(const std::filesystem::path& folder) {
  uint64_t bytes = 0;
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, absent))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

Timings read_summary_timings(const std::filesystem::path& summary) {
  const Node root = load_yaml(summary);
  const auto ms = [&](const char* key) { return root.at("timing_ms").at(key).number(); };
  return {.load = ms("load"),
          .build = ms("build"),
          .device_init = ms("device_init"),
          .upload = ms("upload"),
          .trace = ms("trace"),
          .download = ms("download"),
          .write = ms("write"),
          .total = ms("total")};
}

}  // namespace

ChildRunner::ChildRunner(std::filesystem::path program, unsigned threads, std::function<void()> poll)
    : program_(std::move(program)), threads_(threads), poll_(std::move(poll)) {
  std::string name = (std::filesystem::temp_directory_path() / "rfsim-sweep-XXXXXX").string();
  if (!::mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  folder_ = name;
}

ChildRunner::~ChildRunner() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void ChildRunner::set_scene(const std::string& yaml) const {
  std::filesystem::remove(folder_ / "scene.yaml");
  write_file(folder_ / "scene.yaml", yaml);
}

std::vector<std::string> ChildRunner::command(const Work& work, const std::string& backend) const {
  std::vector<std::string> words = {
      program_.string(), (folder_ / "scene.yaml").string(), "--out", (folder_ / "out").string(), "--backend", backend,
      "--threads",       std::to_string(threads_)};
  if (work.rays == 0) return words;
  words.insert(words.end(), {"--set", fmt::format("solver.rays={}", work.rays), "--set",
                             fmt::format("solver.max_depth={}", work.depth)});
  return words;
}

double ChildRunner::run(std::vector<std::string> arguments, std::vector<std::string> environment) const {
  for (char** entry = environ; *entry; ++entry) environment.emplace_back(*entry);  // The first of a name counts.
  std::filesystem::remove_all(folder_ / "out");
  const std::filesystem::path log = folder_ / "log";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const Stopwatch clock;
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, c_strings(arguments).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + arguments[0]);

  int status = -1;
  std::future<double> wall_ms = std::async(std::launch::async, [&] {
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return clock.elapsed_ms();
  });
  try {
    while (wall_ms.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) poll_();
  } catch (...) {
    ::kill(child, SIGKILL);
    throw;
  }
  poll_();  // Ctrl-C reaches the child too, and must not pass for its failure.
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) throw std::runtime_error(last_complaint(log));
  return wall_ms.get();
}

ColdRun ChildRunner::cold_run(const Work& work, const std::string& mode, size_t repeats, double budget_ms,
                              bool forces_jit) const {
  std::vector<std::string> environment;
  const std::filesystem::path cache = folder_ / "driver-cache";
  if (mode == "jit" || mode == "cached") environment = {"CUDA_CACHE_DISABLE=0", "CUDA_CACHE_PATH=" + cache.string()};
  if (forces_jit) environment.emplace_back("CUDA_FORCE_PTX_JIT=1");
  ColdRun result{.work = work, .mode = mode};
  std::multimap<double, Timings> by_wall_time;
  try {
    for (const Stopwatch clock; result.wall_ms.size() < repeats && clock.elapsed_ms() < budget_ms;) {
      if (mode == "jit") std::filesystem::remove_all(cache);
      const double wall_ms = run(command(work, mode == "cpu" ? "cpu" : "gpu"), environment);
      by_wall_time.emplace(wall_ms, read_summary_timings(folder_ / "out" / "summary.json"));
      result.wall_ms.push_back(wall_ms);
      if (mode == "jit") result.cache_bytes = bytes_under(cache);
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    result.skipped = error.what();
  }
  if (!by_wall_time.empty()) result.timing_ms = std::next(by_wall_time.begin(), std::ssize(by_wall_time) / 2)->second;
  return result;
}

std::string ChildRunner::run_under_ncu(const Work& work, const std::string& kernels, const std::string& metrics) const {
  std::vector<std::string> arguments = {"ncu",
                                        "--csv",
                                        "--print-units=base",
                                        "--clock-control=none",
                                        "--cache-control=all",
                                        "--kernel-name-base=demangled",
                                        "--kernel-name=regex:" + kernels,
                                        "--metrics=" + metrics};
  for (std::string& argument : command(work, "gpu")) arguments.push_back(std::move(argument));
  run(arguments, {"LC_ALL=C"});
  return read_text(folder_ / "log", limits::kTableFileBytes);
}

Counters ChildRunner::read_counters(const Work& work) const {
  const std::string metrics = fmt::format("{},{},{},{},{},{},{}", kL1Sectors, kL1Hits, kL2Sectors, kL2Hits,
                                          kWarpInstructions, kThreadInstructions, kDramBytes);
  Counters counters = parse_ncu_csv(run_under_ncu(work, "SourceRayPass", metrics));
  counters.work = work;
  return counters;
}

std::vector<PassCounters> ChildRunner::count_instructions(const Work& work) const {
  return parse_ncu_passes(
      run_under_ncu(work, "pass_kernel", fmt::format("{},{},{}", kWarpInstructions, kFp64Instructions, kAllDramBytes)));
}

std::vector<PassCounters> parse_ncu_passes(const std::string& text) {
  std::string plain = replace_all(replace_all(text, "rfsim::", ""), "(bool)", "");
  plain = replace_all(replace_all(plain, "<0>", "<false>"), "<1>", "<true>");
  std::vector<PassCounters> passes;
  for (const std::string& pass : all_pass_names()) {
    const auto sum = [&](const char* metric) { return sum_of_metric(plain, metric, "pass_kernel<" + pass + ">"); };
    const PassCounters counters{pass, sum(kWarpInstructions), sum(kFp64Instructions), sum(kAllDramBytes)};
    if (counters.instructions > 0) passes.push_back(counters);
  }
  if (passes.empty()) throw std::runtime_error("it printed no counters for any pass");
  return passes;
}

Counters parse_ncu_csv(const std::string& text) {
  const auto sum = [&](const char* metric) { return sum_of_metric(text, metric); };
  if (sum(kL1Sectors) <= 0 || sum(kL2Sectors) <= 0 || sum(kWarpInstructions) <= 0) {
    throw std::runtime_error("it printed no counters for the ray kernel");
  }
  return {.work = {},
          .l1_hit_rate = sum(kL1Hits) / sum(kL1Sectors),
          .l2_hit_rate = sum(kL2Hits) / sum(kL2Sectors),
          .active_lanes = sum(kThreadInstructions) / sum(kWarpInstructions),
          .l1_sectors = sum(kL1Sectors),
          .l2_sectors = sum(kL2Sectors),
          .instructions = sum(kWarpInstructions),
          .dram_bytes = sum(kDramBytes)};
}

}  // namespace rfsim::bench
