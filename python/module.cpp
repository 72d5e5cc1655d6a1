// rfsim._core, which the package in python/rfsim wraps. Everything slow runs without the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <system_error>

#include "base/encoding.hpp"
#include "io/results/summary.hpp"
#include "python/arrays.hpp"
#include "python/channels.hpp"
#include "python/derivatives.hpp"
#include "python/scene_changes.hpp"
#include "rfsim/job.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

namespace nb = nanobind;
using Texts = std::vector<std::string>;

constexpr nb::call_guard<nb::gil_scoped_release> kUnlocked{};

void raise_pending_signal() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

nb::list warning_fields(const Warnings& warnings) {
  nb::list all;
  for (const Warning& warning : warnings.details())
    all.append(nb::make_tuple(as_utf8(warning.text()), warning.kind, as_utf8(warning.where.file), warning.where.line));
  return all;
}

/// Lets Ctrl-C stop a solve. It needs no GIL until it is called.
SolveControl control_for(nb::handle progress = Py_None) {
  return {.progress = [progress](double share) {
    raise_pending_signal();
    const nb::gil_scoped_acquire locked;
    if (!progress.is_none()) progress(share);
  }};
}

/// A back end that starts at once, and the simulator that the first scene makes on it. It works on the scene that was
/// prepared last.
class PythonSolver {
 public:
  PythonSolver(const std::string& backend, unsigned threads, int gpu, std::string title)
      : device_{open_backend({backend_choice_named(backend), threads, gpu}), gpu}, title_(std::move(title)) {}

  void prepare(const Scene& scene) {
    if (simulator_) {
      simulator_->set_scene(scene);
    } else {
      simulator_.emplace(scene, device_.backend);
    }
    drop_ = scene.random_receivers;
  }

  [[nodiscard]] nb::list warnings() const { return warning_fields(simulator_.value().warnings()); }

  Outcome solve(nb::handle progress, const std::optional<Texts>& bounds, bool optimize) {
    Simulator& simulator = simulator_.value();
    const SolveControl control = control_for(progress);
    if (bounds) return labelled(calibrate_outcome(simulator, CalibrationOptions::parse(*bounds), control));
    return labelled(optimize ? optimize_outcome(simulator, control) : solve_outcome(simulator, control));
  }

  Trace trace() { return simulator_.value().trace(control_for()); }

  /// Of the trace's map alone, at one height.
  Outcome layers(Trace& trace, size_t height) {
    Results results;
    results.map = trace.layers(height);
    Scene scene = simulator_.value().scene();
    scene.map = results.map->grid;
    scene.map_options.more_heights_m.clear();
    return outcome_of(std::move(scene), std::move(results));
  }

  Outcome finish(Trace& trace) {
    Results results = trace.finish();
    results.timing_ms.total = results.timing_ms.trace + results.timing_ms.download;
    return labelled(outcome_of(simulator_.value().scene(), std::move(results)));
  }

  FoundPaths find_paths(nb::handle progress) {
    Simulator& simulator = simulator_.value();
    if (simulator.scene().receivers.empty()) throw InputError("paths are found to receivers, and the scene has none");
    return simulator.find_paths(control_for(progress));
  }

  /// Without keys it only evaluates.
  KeyedGradients evaluate(const FoundPaths& paths, const Texts& keys) {
    const SolveControl control = control_for();
    Simulator& simulator = simulator_.value();
    KeyedGradients keyed;
    if (keys.empty()) {
      keyed.outcome.scene = simulator.scene();
      keyed.outcome.results = simulator.evaluate(paths, control);
    } else {
      keyed = differentiate_by_keys(simulator, paths, keys, control);
    }
    Scene& solved = keyed.outcome.scene;
    solved.map.reset();
    solved.measurements.reset();
    solved.time.reset();
    solved.optimize.reset();
    solved.link_profiles = false;
    keyed.outcome = labelled(std::move(keyed.outcome));
    return keyed;
  }

  [[nodiscard]] PythonDevice device() const { return device_; }

 private:
  [[nodiscard]] Outcome labelled(Outcome outcome) const {
    outcome.title = title_;
    outcome.drop = drop_;
    return outcome;
  }

  PythonDevice device_;
  std::string title_;
  std::optional<RandomDrop> drop_;  ///< The simulator's scene has only the receivers that it made.
  std::optional<Simulator> simulator_;
};

void bind_errors(nb::module_& module) {
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
    }
  });
}

void bind_scene(nb::module_& module) {
  nb::class_<Scene> scene(module, "Scene");
  bind_scene_changes(scene);
  scene.def_static("load", &load_scene, kUnlocked)
      .def_static("parse", &parse_scene, kUnlocked)
      .def("export_geometry", &export_geometry, kUnlocked)
      .def("to_json", &scene_to_json, kUnlocked)
      .def("changed", &change_scene, kUnlocked);
}

nb::tuple extent_of(const Outcome& outcome) {
  const MapGrid& grid = outcome.scene.map.value();
  return nb::make_tuple(grid.corner_x, grid.corner_x + grid.columns * grid.cell_m, grid.corner_y,
                        grid.corner_y + grid.rows * grid.cell_m);
}

const std::vector<Outcome>& later_steps_of(const Outcome& outcome) {
  return outcome.later_steps;
}

Texts save_files(const Outcome& outcome, const std::filesystem::path& out, bool deepmimo) {
  if (!deepmimo) return save_outcome(outcome, out, raise_pending_signal);
  Outcome exporting = outcome;
  exporting.scene.exports_deepmimo = true;
  return save_outcome(exporting, out, raise_pending_signal);
}

void bind_outcome(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def("summary_json", &summary_text, kUnlocked)
      .def("warnings", [](const Outcome& outcome) { return warning_fields(outcome.results.warnings); })
      .def("scene", &scene_to_repeat)
      .def("extent", &extent_of)
      .def("maps", &map_arrays)
      .def("paths", &path_arrays)
      .def("links", &link_arrays)
      .def("measurements", &measurement_arrays)
      .def("channels", &channels_of, kUnlocked)
      .def("channel_keys",
           [](const Outcome& outcome) { return channel_keys(outcome.scene.channel.value_or(ChannelSettings{})); })
      .def("has_channel", [](const Outcome& outcome) { return outcome.scene.channel.has_value(); })
      .def("later_steps", &later_steps_of, nb::rv_policy::reference_internal)
      .def("save", &save_files, kUnlocked);
}

void bind_solver(nb::module_& module) {
  nb::class_<FoundPaths>(module, "FoundPaths").def("__len__", &FoundPaths::size);
  nb::class_<Trace>(module, "Trace").def("advance", &Trace::advance, kUnlocked).def("accuracy", [](Trace& trace) {
    const MapAccuracy accuracy = trace.accuracy();
    return nb::make_tuple(accuracy.rays, accuracy.target_error_db, accuracy.cells, accuracy.share_on_target());
  });
  nb::class_<PythonSolver>(module, "Solver")
      .def(nb::init<const std::string&, unsigned, int, std::string>(), kUnlocked)
      .def("prepare", &PythonSolver::prepare, kUnlocked)
      .def("warnings", &PythonSolver::warnings)
      .def("device", &PythonSolver::device)
      .def("find_paths", &PythonSolver::find_paths, nb::arg("progress").none(), kUnlocked)
      .def("trace", &PythonSolver::trace, kUnlocked)
      .def("layers", &PythonSolver::layers, kUnlocked)
      .def("finish", &PythonSolver::finish, kUnlocked)
      .def("evaluate", &PythonSolver::evaluate, kUnlocked)
      .def("solve", &PythonSolver::solve, nb::arg("progress").none(), nb::arg("bounds").none(), nb::arg("optimize"),
           kUnlocked);
}

}  // namespace
}  // namespace rfsim

NB_MODULE(_core, module) {             // NOLINT(performance-unnecessary-value-param): the macro's
  nanobind::set_leak_warnings(false);  // Notebooks keep objects until the interpreter is gone.
  rfsim::bind_errors(module);
  rfsim::bind_scene(module);
  rfsim::bind_outcome(module);
  rfsim::bind_channels(module);
  rfsim::bind_derivatives(module);
  rfsim::bind_solver(module);
  module.def("version", &rfsim::version);
  module.def("devices", &rfsim::describe_devices, rfsim::kUnlocked);
}
