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
using Overrides = std::vector<std::string>;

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

SolveControl control_for(nb::handle progress) {
  SolveControl control;
  control.progress = [progress](double share) {
    raise_pending_signal();
    const nb::gil_scoped_acquire locked;
    if (!progress.is_none()) progress(share);
  };
  return control;
}

/// A back end that starts at once, and the simulator that the first scene makes on it.
class PythonSolver {
 public:
  PythonSolver(const std::string& backend, unsigned threads, int gpu) {
    BackendOptions options;
    options.choice = backend_choice_named(backend);
    options.threads = threads;
    options.gpu = gpu;
    device_ = {open_backend(options), gpu};
  }

  void prepare(const Scene& scene) {
    if (simulator_) {
      simulator_->set_scene(scene);
    } else {
      simulator_.emplace(scene, device_.backend);
    }
  }

  [[nodiscard]] nb::list warnings() const { return warning_fields(simulator_.value().warnings()); }

  /// Of the scene that was prepared last.
  Outcome solve(const Scene& scene, const std::string& title, nb::handle progress,
                const std::optional<Overrides>& bounds, bool optimize) {
    const SolveControl control = control_for(progress);
    const nb::gil_scoped_release unlocked;
    Simulator& simulator = simulator_.value();
    Outcome outcome = bounds ? calibrate_outcome(simulator, CalibrationOptions::parse(*bounds), control)
                             : (optimize ? optimize_outcome : solve_outcome)(simulator, control);
    outcome.title = title;
    outcome.drop = scene.random_receivers;
    return outcome;
  }

  Trace trace() {
    const nb::gil_scoped_release unlocked;
    return simulator_.value().trace({.progress = [](double /*share*/) { raise_pending_signal(); }});
  }

  /// Of the trace's map alone, at one height.
  Outcome layers(Trace& trace, size_t height) {
    Results results;
    results.map = trace.layers(height);
    Scene scene = simulator_.value().scene();
    scene.map = results.map->grid;
    scene.map_options.more_heights_m.clear();
    return outcome_of(std::move(scene), std::move(results));
  }

  Outcome finish(Trace& trace, const Scene& scene, const std::string& title) {
    Results results = trace.finish();
    Outcome outcome = outcome_of(simulator_.value().scene(), std::move(results));
    outcome.results.timing_ms.total = outcome.results.timing_ms.trace + outcome.results.timing_ms.download;
    outcome.title = title;
    outcome.drop = scene.random_receivers;
    return outcome;
  }

  FoundPaths find_paths(nb::handle progress) {
    Simulator& simulator = simulator_.value();
    if (simulator.scene().receivers.empty()) throw InputError("paths are found to receivers, and the scene has none");
    const SolveControl control = control_for(progress);
    const nb::gil_scoped_release unlocked;
    return simulator.find_paths(control);
  }

  /// In the scene that was prepared last. Without keys it only evaluates.
  KeyedGradients evaluate(const FoundPaths& paths, const Overrides& keys, const Scene& scene,
                          const std::string& title) {
    const SolveControl control = control_for(nb::none());
    const nb::gil_scoped_release unlocked;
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
    keyed.outcome.title = title;
    keyed.outcome.drop = scene.random_receivers;
    return keyed;
  }

  [[nodiscard]] PythonDevice device() const { return device_; }

 private:
  PythonDevice device_;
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
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Scene> scene(module, "Scene");
  bind_scene_changes(scene);
  scene.def_static("load", &load_scene, unlocked)
      .def_static("parse", &parse_scene, unlocked)
      .def("export_geometry", &export_geometry, unlocked)
      .def("to_json", &scene_to_json, unlocked)
      .def("changed", &change_scene, unlocked);
}

void bind_trace(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Trace>(module, "Trace").def("advance", &Trace::advance, unlocked).def("accuracy", [](Trace& trace) {
    const MapAccuracy accuracy = trace.accuracy();
    return nb::make_tuple(accuracy.rays, accuracy.target_error_db, accuracy.cells, accuracy.share_on_target());
  });
}

void bind_outcome(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Outcome>(module, "Outcome")
      .def("summary_json", &summary_text, unlocked)
      .def("warnings", [](const Outcome& outcome) { return warning_fields(outcome.results.warnings); })
      .def("scene", &scene_to_repeat)
      .def("extent",
           [](const Outcome& outcome) {
             const MapGrid& grid = outcome.scene.map.value();
             return nb::make_tuple(grid.corner_x, grid.corner_x + grid.columns * grid.cell_m, grid.corner_y,
                                   grid.corner_y + grid.rows * grid.cell_m);
           })
      .def("maps", &map_arrays)
      .def("paths", &path_arrays)
      .def("links", &link_arrays)
      .def("measurements", &measurement_arrays)
      .def("channels", &channels_of, unlocked)
      .def("channel_keys",
           [](const Outcome& outcome) { return channel_keys(outcome.scene.channel.value_or(ChannelSettings{})); })
      .def("has_channel", [](const Outcome& outcome) { return outcome.scene.channel.has_value(); })
      .def(
          "later_steps",
          [](const Outcome& outcome) {
            std::vector<const Outcome*> steps;
            for (const Outcome& step : outcome.later_steps) steps.push_back(&step);
            return steps;
          },
          nb::rv_policy::reference_internal)
      .def(
          "save",
          [](const Outcome& outcome, const std::filesystem::path& out, bool deepmimo) {
            if (!deepmimo) return save_outcome(outcome, out, raise_pending_signal);
            Outcome exporting = outcome;
            exporting.scene.exports_deepmimo = true;
            return save_outcome(exporting, out, raise_pending_signal);
          },
          unlocked);
}

}  // namespace
}  // namespace rfsim

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's
  namespace nb = nanobind;
  nb::set_leak_warnings(false);  // Notebooks keep objects until the interpreter is gone.
  rfsim::bind_errors(module);
  rfsim::bind_scene(module);
  rfsim::bind_outcome(module);
  rfsim::bind_channels(module);
  rfsim::bind_derivatives(module);
  nb::class_<rfsim::FoundPaths>(module, "FoundPaths").def("__len__", &rfsim::FoundPaths::size);
  rfsim::bind_trace(module);
  nb::class_<rfsim::PythonSolver>(module, "Solver")
      .def(nb::init<const std::string&, unsigned, int>(), nb::call_guard<nb::gil_scoped_release>())
      .def("prepare", &rfsim::PythonSolver::prepare, nb::call_guard<nb::gil_scoped_release>())
      .def("warnings", &rfsim::PythonSolver::warnings)
      .def("device", &rfsim::PythonSolver::device)
      .def("find_paths", &rfsim::PythonSolver::find_paths, nb::arg("progress").none())
      .def("trace", &rfsim::PythonSolver::trace)
      .def("layers", &rfsim::PythonSolver::layers, nb::call_guard<nb::gil_scoped_release>())
      .def("finish", &rfsim::PythonSolver::finish, nb::call_guard<nb::gil_scoped_release>())
      .def("evaluate", &rfsim::PythonSolver::evaluate)
      .def("solve", &rfsim::PythonSolver::solve, nb::arg("scene"), nb::arg("title"), nb::arg("progress").none(),
           nb::arg("bounds").none(), nb::arg("optimize"));
  module.def("version", &rfsim::version);
  module.def("devices", &rfsim::describe_devices, nb::call_guard<nb::gil_scoped_release>());
}
