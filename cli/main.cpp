#include <fmt/core.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <sys/time.h>
#include <atomic>
#include <csignal>
#include <iostream>
#include <set>

#include "app/optimization/search.hpp"
#include "bench/sweep.hpp"
#include "cli/arguments.hpp"
#include "cli/terminal.hpp"
#include "io/format/output_file.hpp"
#include "io/sections/optimize_section.hpp"
#include "io/sections/plain_keys.hpp"
#include "rfsim/job.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/device/world.hpp"

namespace rfsim {
namespace embedded {
std::string_view starter_scene();
}

namespace {

constexpr int kExitFailure = 1, kExitWrongInput = 2;

std::atomic<bool> being_polled = false, interrupted = false;

// Before the job polls it has nothing to tidy up. It then gets most of a second for that, until a timer or the user
// signals again: results on disk are whole at any moment.
void on_interrupt(int /*signal*/) {
  if (being_polled && !interrupted.exchange(true)) {
    constexpr itimerval kGrace{{}, {0, 700'000}};
    std::signal(SIGALRM, on_interrupt);
    setitimer(ITIMER_REAL, &kGrace, nullptr);
    return;
  }
  constexpr std::string_view kMessage = "rfsim: interrupted\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kExitFailure);
}

void stop_if_interrupted() {
  being_polled = true;
  if (interrupted) throw Cancelled();
}

void handle_signals() {
  // A signal that the caller ignores, as nohup does, stays ignored.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_interrupt) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, and is reported.
}

void run_scene_command(const Arguments& arguments) {
  JobRequest request = arguments.job;
  request.scene_file = arguments.files.front();
  request.mpi = mpi_place();
  const bool speaks = !request.mpi || request.mpi->rank == 0;
  ProgressBar bar;
  request.poll = stop_if_interrupted;
  request.progress = [&](double share) {
    stop_if_interrupted();
    bar.show(share);
  };
  std::set<std::string> shown;
  request.warn = [&](const Warnings& warnings) {
    for (const std::string& text : warnings) {
      if (speaks && shown.insert(text).second) print_warnings({text});
    }
  };
  const Outcome outcome = run_job(request);
  bar.erase();
  request.warn(outcome.results.warnings);
  if (speaks) print_outcome(outcome, request.out);
}

void run_check_command(const Arguments& arguments) {
  const JobRequest& job = arguments.job;
  const Scene scene = load_scene(arguments.files.front(), job.overrides);
  if (job.calibration) check_can_calibrate(scene);
  if (job.optimize) check_can_optimize(scene, optimize_settings(scene));
  check_results_fit(scene);
  const Simulator simulator(scene, open_backend({BackendChoice::cpu, job.backend.threads}));
  print_warnings(simulator.warnings());
  const JobEstimate estimate = estimate_job(simulator, job.backend.threads);
  print_warnings(estimate.warnings);
  const JobKind kind = job.calibration ? JobKind::calibration : JobKind::plain;
  print_plan(simulator.scene(), simulator.geometry().triangles.size(), estimate,
             job.optimize ? JobKind::optimization : kind);
}

void run_export_command(const Arguments& arguments) {
  const Scene scene = load_scene(arguments.files.front(), arguments.job.overrides);
  print_warnings(scene.warnings);
  export_geometry(scene, arguments.job.out);
  fmt::print("Wrote {} triangles to {}\n", whole_mesh(scene)->triangles.size(), arguments.job.out.string());
}

void run_difference_command(const Arguments& arguments) {
  DifferenceNotes notes;
  const std::vector<LayerChange> changes =
      write_difference(arguments.files[0], arguments.files[1], arguments.job.out, &notes);
  print_warnings(notes.warnings);
  print_difference(changes, notes.settings, arguments.job.out);
}

void run_init_command(const Arguments& arguments) {
  const std::filesystem::path file = arguments.files.empty() ? "scene.yaml" : arguments.files.front();
  if (std::filesystem::exists(std::filesystem::symlink_status(file))) {
    throw InputError(file.string() + " exists already; give another name, as in: rfsim --init my_scene.yaml");
  }
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
  write_file(file, embedded::starter_scene());
  fmt::print("Wrote {0}. Run it with: rfsim {0}\n", file.string());
}

void run_sweep_command(const Arguments& arguments) {
  SweepRequest request;
  if (!arguments.files.empty()) request.settings_file = arguments.files.front();
  request.scene_file = arguments.sweep_scene;
  request.overrides = arguments.job.overrides;
  request.quick = arguments.quick;
  request.backend = arguments.job.backend;
  request.out = arguments.job.out;
  request.program = std::filesystem::read_symlink("/proc/self/exe");
  request.poll = stop_if_interrupted;
  run_sweep(request, std::cout, std::cerr);
}

void run_command(const Arguments& arguments) {
  std::optional<tbb::global_control> thread_limit;
  if (arguments.job.backend.threads > 0) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, arguments.job.backend.threads);
  }
  switch (arguments.command) {
    case Command::print:
      return fmt::print("{}", arguments.text);
    case Command::run:
      return run_scene_command(arguments);
    case Command::check:
      return run_check_command(arguments);
    case Command::sweep:
      return run_sweep_command(arguments);
    case Command::compare:
      return compare_sweeps(arguments.files, arguments.job.out, std::cout);
    case Command::export_geometry:
      return run_export_command(arguments);
    case Command::difference:
      return run_difference_command(arguments);
    case Command::devices:
      return fmt::print("{}", describe_devices());
    case Command::keys:
      std::cout << keys_as_json() << '\n';
      return;
    case Command::init:
      return run_init_command(arguments);
  }
}

int report_failure(const std::string& message, int status) {
  const std::optional<MpiPlace> place = mpi_place();
  std::cerr << fmt::format("rfsim{}: {}\n", place ? fmt::format(" (rank {})", place->rank) : "", message);
  return status;
}

}  // namespace
}  // namespace rfsim

int main(int argc, char** argv) {
  try {
    rfsim::handle_signals();
    rfsim::run_command(rfsim::parse_arguments(argc, argv));
    return 0;
  } catch (const rfsim::InputError& error) {
    return rfsim::report_failure(error.what(), rfsim::kExitWrongInput);
  } catch (const rfsim::OutOfDeviceMemory& error) {
    return rfsim::report_failure(std::string(error.what()) + "; --backend cpu runs without it", rfsim::kExitFailure);
  } catch (const std::bad_alloc&) {
    return rfsim::report_failure("out of memory; try a larger map.cell, or fewer transmitters or receivers",
                                 rfsim::kExitFailure);
  } catch (const std::exception& error) {
    return rfsim::report_failure(error.what(), rfsim::kExitFailure);
  }
}
