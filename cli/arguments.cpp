#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"

namespace rfsim {
namespace {

constexpr const char* kUsage = R"(rfsim: radio coverage maps and multipath channels by ray tracing

  rfsim scene.yaml [--out DIR] [--set KEY=VALUE]... [--check] [--calibrate] [--optimize]
  rfsim --diff BEFORE AFTER [--out DIR]
  rfsim scene.yaml --export-geometry city.glb
  rfsim --init [scene.yaml]
  rfsim --sweep [sweep.yaml] [--scene scene.yaml] [--quick] [--out DIR]
  rfsim --compare A/sweep.json B/sweep.json... [--out DIR]
  rfsim --devices | --keys | --version | --help
)";

/// What a command takes. The first is the one without a flag.
struct CommandRule {
  Command command;
  std::string flag;
  size_t least_files, most_files;
  std::string files_wanted;
  std::string default_out;
  std::vector<std::string> options;
};

const std::vector<CommandRule>& command_rules() {
  static const std::vector<std::string> run_options{"--out", "--backend",   "--threads", "--gpus",
                                                    "--set", "--calibrate", "--fit",     "--optimize"};
  static const std::vector<std::string> sweep_options{"--out", "--backend", "--threads", "--set", "--scene", "--quick"};
  static const std::vector<std::string> export_options{"--set", "--threads"};
  static const std::vector<CommandRule> rules{
      {Command::run, "", 1, 1, "one scene file; `rfsim --init` writes one to start from", "out", run_options},
      {Command::check, "--check", 1, 1, "one scene file", "out", run_options},
      {Command::export_geometry, "--export-geometry", 1, 1, "the .glb file to write and one scene file", "",
       export_options},
      {Command::sweep, "--sweep", 0, 1, "one settings file at most", "sweep", sweep_options},
      {Command::compare, "--compare", 1, SIZE_MAX, "the sweep.json files to compare", "comparison", {"--out"}},
      {Command::difference, "--diff", 2, 2, "two folders of results", "difference", {"--out", "--threads"}},
      {Command::init, "--init", 0, 1, "one file name at most", "", {}},
      {Command::keys, "--keys", 0, 0, "no file", "", {}},
      {Command::devices, "--devices", 0, 0, "no file", "", {}}};
  return rules;
}

const CommandRule& chosen_rule(const CLI::App& app) {
  const std::vector<CommandRule>& rules = command_rules();
  const auto found =
      std::find_if(rules.begin() + 1, rules.end(), [&](const auto& rule) { return app.count(rule.flag) > 0; });
  const CommandRule& rule = found == rules.end() ? rules.front() : *found;
  for (const CLI::Option* option : app.get_options()) {
    const std::string name = option->get_name();
    if (option->count() == 0 || option->get_positional() || name == rule.flag) continue;
    if (std::find(rule.options.begin(), rule.options.end(), name) != rule.options.end()) continue;
    throw InputError(name + (rule.flag.empty() ? " is only for --sweep" : " cannot be used with " + rule.flag));
  }
  return rule;
}

void refuse_unknown_options(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  for (const std::string& word : app.remaining()) {
    if (word != "--") throw InputError("unknown option " + in_quotes(word) + suggestion(word, names));
  }
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  JobRequest& job = arguments.job;
  std::vector<std::string> files, bounds;
  std::string out, scene, backend = "auto";

  CLI::App app(kUsage, "rfsim");
  app.allow_extras();
  app.footer("Exit status: 0 done, 2 the input is wrong, 1 anything else.");
  app.add_option("files", files)->group("");
  app.add_option("-o,--out", out, "Folder for the results (default: out, sweep, comparison or difference)")
      ->type_name("DIR");
  app.add_option("--backend", backend, "Where to trace (default: auto)")->type_name("auto|cpu|gpu");
  app.add_option("--threads", job.backend.threads, "CPU threads (default: all)")
      ->check(CLI::Range(0, 4096).description(""))
      ->type_name("N");
  app.add_option("--gpus", job.gpus, "Share a map among these GPUs (default: GPU 0 alone)")->type_name("0,1,...|all");
  app.add_option("--set", job.overrides, "Override one key of the scene, as in solver.rays=1e6")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  app.add_flag("--check")->description("Load and validate, estimate time and memory, trace nothing");
  app.add_flag("--calibrate")->description("Fit antennas and losses to the scene's measurements");
  app.add_option("--fit", bounds, "With --calibrate: bound a parameter, or hold it with NAME=fixed")
      ->allow_extra_args(false)
      ->type_name("NAME=LOW:HIGH");
  app.add_flag("--optimize", job.optimize, "Choose tilts and azimuths, or sites, for the scene's goal");
  app.add_flag("--diff")->description("Map the difference between two runs, with its uncertainty");
  app.add_option("--export-geometry", out, "Write the prepared geometry as glTF, trace nothing")->type_name("FILE");
  app.add_flag("--keys")->description("List the plain keys of a scene as JSON, with their ranges and defaults");
  app.add_flag("--init")->description("Write a commented starter scene");
  app.add_flag("--sweep")->description("Measure how speed depends on scene, rays and hardware");
  app.add_option("--scene", scene, "With --sweep: sweep this scene")->type_name("FILE");
  app.add_flag("--quick", arguments.quick, "With --sweep: fewer, smaller points");
  app.add_flag("--compare")->description("Overlay sweeps from different machines");
  app.add_flag("--devices")->description("List the processors that rfsim can use");
  app.set_version_flag("--version", std::string("rfsim ") + version());
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    arguments.command = Command::print;
    arguments.text = request.get_name() == "CallForHelp" ? app.help() : request.what() + std::string("\n");
    return arguments;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see rfsim --help");
  }
  refuse_unknown_options(app);

  const CommandRule& rule = chosen_rule(app);
  if (files.size() < rule.least_files || files.size() > rule.most_files) {
    throw InputError((rule.flag.empty() ? "rfsim" : rule.flag) + " takes " + rule.files_wanted + " (see rfsim --help)");
  }
  if (app.count("--out") > 0 && out.empty()) throw InputError("--out needs the name of a folder");
  if (!bounds.empty() && app.count("--calibrate") == 0) throw InputError("--fit is only for --calibrate");
  if (app.count("--gpus") > 0 && job.gpus.empty()) throw InputError("--gpus needs numbers such as 0,1, or all");
  arguments.command = rule.command;
  arguments.files.assign(files.begin(), files.end());
  job.out = out.empty() ? rule.default_out : out;
  if (!scene.empty()) arguments.sweep_scene = scene;
  job.backend.choice = backend_choice_named(backend);
  if (app.count("--calibrate") > 0) job.calibration = CalibrationOptions::parse(bounds);
  return arguments;
}

}  // namespace rfsim
