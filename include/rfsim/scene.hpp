#pragma once
// A job as plain data, in the input's coordinates: metres, Z up, X east, Y north. Cheap to copy.
// The defaults are those of a scene file, and docs/keys.md gives each member's key and range. An empty optional leaves
// the choice to rfsim.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "antenna.hpp"
#include "error.hpp"
#include "geometry.hpp"
#include "kernel/cross_section.hpp"
#include "kernel/interaction.hpp"
#include "material.hpp"

namespace rfsim {

/// A line that is followed from time 0, at an even speed, to a stop at its end. Without points there is none.
struct Route {
  std::vector<Vec3d> points{};
  double speed_m_s = 0;
};

/// Something that can be added, moved or removed while the rest of the geometry stays prepared. It turns about its
/// foot: the middle of the bottom of its bounding box.
struct SceneObject {
  std::string name;
  /// Null for the objects of this name in the scene's mesh; else it takes their place. Its material indices select from
  /// the scene's materials.
  std::shared_ptr<const Mesh> mesh{};
  std::optional<uint32_t> material{};  ///< For all of it.
  std::optional<Vec3d> position{};     ///< Of its foot. Unset: where its mesh has it.
  Vec3d offset{};                      ///< From there.
  /// Clockwise from above; its +x end downwards; and its +y side upwards. They are applied from the last to the first.
  double rotation_deg = 0, pitch_deg = 0, roll_deg = 0;
  Vec3d velocity{};  ///< m/s.
  Route route{};     ///< Gives the position and the velocity. The object turns as much as the route has.
  bool removed = false;
  Location where{};
  std::optional<CrossSection> rcs{};  ///< Its front faces +x before it is turned.
};

/// Asks for the scene at times 0, `step_s`, and so on.
struct TimeSteps {
  uint32_t count = 1;
  double step_s = 1;
};

/// What transmitters and receivers have in common.
struct Device {
  std::string name;
  Vec3d position{};
  Vec3d velocity{};  ///< m/s.
  Antenna antenna;
  Location where;
  Route route{};  ///< Gives the position and the velocity.
};

/// Decides how many subcarriers share a transmitter's power, and what rates it reaches. `automatic` follows the
/// frequency and the bandwidth.
enum class Technology { other, lte, nr, automatic };

struct Transmitter : Device {
  double frequency_hz = 3.5e9;
  double bandwidth_hz = 20e6;
  double power_dbm = 30;
  Technology technology = Technology::automatic;
  /// Unset: the usual one of the technology in this band; for `other`, the network's.
  std::optional<double> subcarrier_spacing_hz{};
  double feeder_loss_db = 0;

  /// What reaches the antenna.
  [[nodiscard]] double fed_dbm() const { return power_dbm - feeder_loss_db; }
};

using Receiver = Device;

/// Receivers placed outdoors at random by the simulator, within `radius_m` of a centre, else over the map, else
/// over the geometry.
struct RandomDrop {
  uint32_t count = 0;
  double height_m = 1.5;
  uint64_t seed = 0;
  std::optional<double> radius_m;
  std::optional<Vec3d> center;  ///< Default: the first transmitter.
  Antenna antenna;
  Location where;
};

/// The samples of a channel that is limited to a bandwidth, from tap `first` to tap `last`.
struct TapSettings {
  double bandwidth_hz = 20e6;
  int first = 0, last = 0;
};

/// Asks for impulse and frequency responses.
struct ChannelSettings {
  uint32_t subcarriers = 1024;
  double spacing_hz = 30e3;
  uint32_t max_paths = 25;
  bool normalize_delays = true;  ///< Each link's first path is at delay 0.
  /// Steps of time over which each path's phase turns by its Doppler shift, and their number in a second.
  uint32_t time_steps = 1;
  double sampling_frequency_hz = 1;
  std::optional<TapSettings> taps{};
  bool exact_arrays = false;  ///< Each element has its own distances and angles.
};

struct Atmosphere {
  bool gas = true;  ///< ITU-R P.676.
  double temperature_c = 15;
  double pressure_hpa = 1013.25;
  double water_vapour_g_m3 = 7.5;
  double rain_mm_h = 0;         ///< ITU-R P.838.
  double clutter_db_per_m = 0;  ///< Along every path, and the same everywhere.
};

/// Closed volumes that attenuate. The tops of woodland also scatter.
struct Vegetation {
  /// Wound outwards. Its material indices select from `loss_db_per_m`.
  std::shared_ptr<const Mesh> mesh;
  /// Unset: woodland at the transmitter's frequency, whose loss levels off with depth, by ITU-R P.833.
  std::vector<std::optional<double>> loss_db_per_m;
};

/// What stands near the ground and is not in the mesh. `automatic` is what the scene's data says, and else a town among
/// buildings, or furniture in an indoor job. `town` and `leafy` stand wherever the data is silent.
enum class Clutter { automatic, none, town, leafy, furnished };

/// A calibration fits these.
struct ClutterModel {
  double density = 1;        ///< Multiplies the loss for each metre.
  double absorption_db = 4;  ///< What leaves take from a wave that scatters amid them.
  double scattering_db = 0;  ///< Added to what it scatters.
};

/// What a map says of a piece of ground. Where pieces overlap, the later kind counts. The last two are narrow strips on
/// either side of a coastline.
enum class GroundCover : uint8_t { built_up, leafy, open, road, trees, shore, sea };

/// A `shell` is a hollow slab. A `facade` is rough outside and lossy inside, and nothing passes through the building.
enum class BuildingModel { shell, facade };
/// The low-loss and the high-loss building of 3GPP TR 38.901.
enum class BuildingEntry { traditional, efficient };

struct Buildings {
  /// Unset: facades for the materials whose role is `building`, and shells for the rest.
  std::optional<BuildingModel> model;
  BuildingEntry entry = BuildingEntry::traditional;
};

/// Makes a terrain the surface of a round Earth, and its hills rounded obstacles.
struct Earth {
  double k = 4.0 / 3;  ///< The effective radius over the true one. Infinity is flat.
};

/// What levels are reported: the sum of the paths' powers, or what a measurement is likely to read.
enum class Prediction { traced, expected };

/// How the expected level joins the traced one to the median of such places. A calibration fits these.
struct Blend {
  double median_weight = 0.4;  ///< From 0 to 1, for a device near the ground and out of sight.
  /// Scattering round a mast fills its antenna's nulls: for the median, no gain is further below the peak than this.
  double pattern_depth_db = 20;
  double in_sight = 0;  ///< The share of the weight that holds in sight too.
};

/// As scene files and results spell it.
constexpr const char* name_of(Prediction prediction) {
  return prediction == Prediction::expected ? "expected" : "traced";
}

struct NetworkSettings {
  double noise_figure_db = 7;
  double load = 1;  ///< Share of the time that other transmitters interfere.
  double subcarrier_spacing_hz = 15e3;
  /// Coverage counts a cell as served at a level that this share of the measurements in it would reach.
  double location_probability = 0.5;
  double overlap_db = 6;  ///< A cell overlaps the best server where its RSRP is this near.
  /// Of the time, where both directions take turns on one channel. Unset: each has a channel of its own.
  std::optional<double> downlink_share{};
  double handset_power_dbm = 23;
  double site_noise_figure_db = 3;
  double uplink_margin_db = 3;  ///< By which other handsets raise a site's noise.
};

/// Ties the scene's frame to the Earth: a transverse Mercator projection of unit scale centred here.
struct GeoOrigin {
  double latitude_deg = 0, longitude_deg = 0;
};

struct Measurement {
  uint32_t transmitter = 0;
  Vec3d position{};
  double power_dbm = 0;
  uint32_t group = 0;                                   ///< Measurements of one group share a power offset.
  std::optional<double> azimuth_deg{}, downtilt_deg{};  ///< Of the measuring antenna, in place of its own.
};

struct Measurements {
  std::vector<Measurement> points;
  std::vector<std::string> group_names;  ///< Empty if all share one offset.
  std::optional<double> floor_dbm;       ///< The least that the receiver reports.
  Location where;
  std::optional<Antenna> antenna{};  ///< Unset: isotropic, with both polarisations.
};

/// The cells of a coverage map, in the input's coordinates. Row 0 is at the lowest y.
struct MapGrid {
  double corner_x = 0, corner_y = 0;  ///< The lowest x and y.
  double cell_m = 1;
  uint32_t columns = 0, rows = 0;
  double height_m = 1.5;  ///< Above the terrain if the scene has one, else z.

  [[nodiscard]] size_t cells() const { return size_t{columns} * rows; }
  [[nodiscard]] double center_x(uint32_t column) const { return corner_x + (column + 0.5) * cell_m; }
  [[nodiscard]] double center_y(uint32_t row) const { return corner_y + (row + 0.5) * cell_m; }
};

/// What a map holds beyond its grid.
struct MapOptions {
  std::vector<double> more_heights_m;  ///< As MapGrid::height_m.
  /// Whether each transmitter's own layers are kept. Unset: if they fit in memory.
  std::optional<bool> per_transmitter;
  /// How far east, west, north and south of itself a site is traced. Unset: over the whole map for layers per
  /// transmitter, and otherwise wherever it can matter.
  std::optional<double> reach_m;
  bool by_building = false;
  /// By the name of a layer: rising levels that part its colours, and at which coverage is counted.
  std::map<std::string, std::vector<double>> classes;
  bool building_height = false;
};

/// The mean throughput, or the share of the cells that reach a threshold of SINR or of RSRP. For Wi-Fi, which
/// has no RSRP, that goal is about the received power.
enum class Goal { throughput, sinr, rsrp };
enum class GoalCells { outdoor, indoor, all };

/// What an optimisation may change, and what for.
struct OptimizeSettings {
  Goal goal = Goal::throughput;
  double threshold = 0;  ///< In dB or dBm.
  GoalCells cells = GoalCells::outdoor;
  bool tilts = true;
  bool electrical = false;  ///< Which of the two tilts.
  double least_tilt_deg = 0, most_tilt_deg = 15;
  double most_turn_deg = 30;       ///< Of an azimuth, either way.
  std::optional<uint32_t> sites;   ///< How many to keep, the fixed ones included.
  std::vector<std::string> fixed;  ///< Patterns for the names of transmitters that stay, and stay as they are.
};

/// How a transmitter's rays are spread. `learned` guides them to where earlier rays found that the map needs them. The
/// others spread them evenly: over the directions that lead to the map, or over the sphere.
enum class Sampling { aimed, uniform, learned };

inline constexpr uint32_t kUsualDepth = 5;
inline constexpr double kUsualTargetDb = 1;

struct SolverSettings {
  /// Per transmitter. Unset: a map is traced to `target_error_db`, or else to kUsualTargetDb, under a cap that follows
  /// from the scene and the back end.
  std::optional<uint64_t> rays;
  std::optional<uint32_t> max_depth;  ///< Interactions per path. Unset: kUsualDepth.
  uint64_t seed = 0;
  bool reflection = true;
  bool transmission = true;
  bool scattering = true;
  bool diffraction = true;
  bool over_roof = true;
  Sampling sampling = Sampling::learned;
  double smoothing_m = 2;  ///< How far the power of noisy guided rays may spread in a map, as a standard deviation.
  /// Trace until 95% of the cells above `target_floor_db` have this standard error, `rays` at most.
  std::optional<double> target_error_db;
  double target_floor_db = -150;  ///< A path gain.
  uint32_t paths_per_link = 128;  ///< The most diffracted paths kept for a link, and the most scattered ones.
  /// Launched from each receiver, to find reflections after an edge or a rough wall. Unset: chosen from `rays`.
  std::optional<uint32_t> receiver_rays;
  /// At the usual depth, rays also go on through walls until they are too weak to matter. Unset: they do if `max_depth`
  /// is unset too, unless the scene is a town with all transmitters under open sky.
  std::optional<bool> through_walls;
  /// Whether a map traces each site without its antennas, and applies them afterwards. Unset: sites with several
  /// antennas, if `sampling` is learned. Antennas with beams always are.
  std::optional<bool> shared_trace{};
  bool direct = true;  ///< Whether the path that meets nothing counts.
  /// Diffracted paths this far below their link's power are left out.
  double pruning_db = 50;
  /// At the usual depth, rays that have met no edge or rough wall also go on reflecting until they are too weak to
  /// matter. Unset: they do if `max_depth` is unset too.
  std::optional<bool> more_reflections{};

  [[nodiscard]] uint32_t depth() const { return max_depth.value_or(kUsualDepth); }
};

inline constexpr uint64_t kMaxRays = 10'000'000'000'000;

/// Overrides of the launch planner; 0 leaves the choice to it. They never change results.
struct LaunchOverrides {
  uint32_t block = 0;
  uint32_t grid = 0;
  uint64_t batch = 0;  ///< Rays per launch, at most.
};

/// How a scene file described the scene. Only the scene reader looks inside.
struct SceneSource;

struct Scene {
  /// Never null. A simulator prepares geometry again only when this pointer changes.
  std::shared_ptr<const Mesh> mesh = std::make_shared<Mesh>();
  std::vector<Material> materials;
  /// If set, its triangles are also in `mesh`, and the map follows it.
  std::shared_ptr<const Terrain> terrain;
  Vegetation vegetation;
  Atmosphere atmosphere;
  std::optional<GeoOrigin> origin;

  std::vector<Transmitter> transmitters;
  std::vector<Receiver> receivers;
  std::optional<RandomDrop> random_receivers;
  std::optional<ChannelSettings> channel;
  std::optional<Measurements> measurements;
  std::optional<MapGrid> map;
  bool map_delay_spread = false;  ///< Costs two more sums per deposit, so it is asked for.

  SolverSettings solver;
  LaunchOverrides launch;
  NetworkSettings network;

  Warnings warnings;                          ///< From loading.
  std::shared_ptr<const SceneSource> source;  ///< Null for a scene that was built in code.

  bool is_map_data = false;  ///< The mesh is that of a real place: footprints or a city model.
  bool has_rooms = false;    ///< The mesh is a floor plan with a ceiling.
  Buildings buildings;
  /// Unset: the usual Earth under a terrain whose material has the role `terrain`. Any other terrain is then flat faces
  /// and sharp edges, like the rest of the mesh.
  std::optional<Earth> earth;
  /// The height of what stands on the ground and is not in the mesh, in metres. Each post stands for the area round it.
  std::shared_ptr<const Terrain> land_cover;
  std::optional<Prediction> prediction;  ///< Unset: expected with map data, land cover or that terrain.
  Blend blend;
  /// Unset: automatic with the expected level, and in a floor plan that names no prediction; else none.
  std::optional<Clutter> clutter;
  ClutterModel clutter_model;
  /// Triangles in plan, for the clutter. Their material indices are GroundCover, and z is the height of trees.
  std::shared_ptr<const Mesh> ground_cover;
  /// The job is about rooms: results do not set indoor cells apart, and transmitters belong under a roof. Unset: if the
  /// scene has rooms, or is one small site with its transmitters and most of its map and receivers under a roof.
  std::optional<bool> indoor;

  MapOptions map_options;
  /// People per square metre, by which coverage is also weighed. Each post stands for the area round it.
  std::shared_ptr<const Terrain> population;
  bool link_profiles = false;  ///< Asks for each link's profile with its Fresnel clearance.
  std::optional<OptimizeSettings> optimize;

  std::vector<SceneObject> objects{};  ///< Each name once.
  std::optional<TimeSteps> time{};     ///< A simulator solves time 0; `solve_outcome` takes the steps.
  bool exports_deepmimo = false;

  /// The entry for a name, which is added if only the mesh has it. Throws InputError if neither has.
  SceneObject& object(const std::string& name);
};

/// The scene with `prediction`, `clutter`, `earth`, `indoor`, and the solver's `max_depth`, `through_walls` and
/// `more_reflections` as rfsim chooses them where they are unset. A simulator does this with every scene that it is
/// given.
Scene with_defaults(Scene scene);

/// The scene when its objects and devices have followed their velocities and routes for so long. It has neither routes
/// nor time steps.
Scene scene_at(Scene scene, double time_s);

/// The scene's mesh with its objects as they stand. Object indices go on with those of `Scene::objects`.
std::shared_ptr<const Mesh> whole_mesh(const Scene& scene);

/// Throws InputError, naming the value and what is allowed, for a scene that is incomplete or out of range. A simulator
/// does this with every scene that it is given.
void check_scene(const Scene& scene);

}  // namespace rfsim
