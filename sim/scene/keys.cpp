#include "sim/scene/keys.hpp"

#include "sim/scene/ranges.hpp"

namespace rfsim::keys {
namespace {

constexpr unsigned kTracesAndPaths = kMapTraces | kFoundPaths;

template <auto... kMembers>
Key<Scene> key(KeyFacts facts) {
  return make_key<Scene, kMembers...>(std::move(facts));
}

/// A section that a scene has only if it asks for it.
template <auto kMember>
Section optional_section(const char* name, Keys<Scene> keys) {
  return {name, std::move(keys), [](const Scene& scene) { return (scene.*kMember).has_value(); },
          [](Scene& scene) { (scene.*kMember).emplace(); }};
}

Keys<Scene> top_keys() {
  return {
      key<&Scene::prediction>(
          {"prediction", Choices{"traced", "expected"}, kMapTraces | kReading,
           "Whether levels are the sum of the traced paths, or what a measurement is likely to read",
           "expected with map data, a terrain or land cover; else traced"}),
      key<&Scene::clutter>(
          {"clutter", Choices{"auto", "none", "town", "leafy", "furnished"}, kTracesAndPaths | kReading,
           "What stands near the ground and is not in the geometry. auto follows the map data and land cover, and "
           "assumes a town among buildings, or furniture indoors",
           "auto with the expected level and in a floor plan; none for meshes, and with prediction: traced"}),
      key<&Scene::indoor>({"indoor", YesOrNo{}, kReading,
                           "Whether the job is about rooms: results then do not set indoor pixels apart",
                           "true for a floor plan, or a small site with its devices under a roof"}),
      key<&Scene::link_profiles>(
          {"profiles", YesOrNo{}, kReading, "Draws the profile of each link, with its Fresnel clearance"}),
      key<&Scene::exports_deepmimo>(
          {"deepmimo", YesOrNo{}, kReading, "Also writes the results as a DeepMIMO scenario"}),
  };
}

Keys<Scene> solver_keys() {
  return {
      key<&Scene::solver, &SolverSettings::rays>(
          {"rays", CountRange{1, kMaxRays}, kMapTraces,
           "Rays for each transmitter, or for each site whose antennas share a trace",
           "as many as target_error takes, under a cap; 1e7 for paths"}),
      key<&Scene::solver, &SolverSettings::max_depth>(
          {"max_depth", CountRange{0, kMaxDepth}, kTracesAndPaths | kReading, "Interactions in a path", "5"}),
      key<&Scene::solver, &SolverSettings::through_walls>(
          {"through_walls", YesOrNo{}, kTracesAndPaths,
           "At a max_depth of 5, reflected and direct rays also go on through walls until they are too weak to matter",
           "true without a max_depth, except in a town whose transmitters all have open sky"}),
      key<&Scene::solver, &SolverSettings::more_reflections>(
          {"more_reflections", YesOrNo{}, kTracesAndPaths,
           "At a max_depth of 5, rays that have met no edge or rough wall go on reflecting until they are too weak to "
           "matter",
           "true without a max_depth"}),
      key<&Scene::solver, &SolverSettings::seed>({"seed", CountRange{}, kMapTraces, "Chooses the random numbers"}),
      key<&Scene::solver, &SolverSettings::reflection>(
          {"reflection", YesOrNo{}, kTracesAndPaths, "Specular reflection"}),
      key<&Scene::solver, &SolverSettings::transmission>(
          {"transmission", YesOrNo{}, kTracesAndPaths, "Transmission through walls"}),
      key<&Scene::solver, &SolverSettings::scattering>(
          {"scattering", YesOrNo{}, kTracesAndPaths, "Diffuse scattering, which only rough materials do"}),
      key<&Scene::solver, &SolverSettings::diffraction>(
          {"diffraction", YesOrNo{}, kTracesAndPaths, "Diffraction at edges"}),
      key<&Scene::solver, &SolverSettings::over_roof>(
          {"over_roof", YesOrNo{}, kTracesAndPaths, "The path over roofs and hills"}),
      key<&Scene::solver, &SolverSettings::direct>(
          {"direct", YesOrNo{}, kMapTraces, "Whether the path that meets nothing counts"}),
      key<&Scene::solver, &SolverSettings::sampling>(
          {"sampling", Choices{"aimed", "uniform", "learned"}, kMapTraces,
           "Whether rays are guided to where earlier ones mattered (learned), or spread evenly towards the map (aimed) "
           "or over the sphere (uniform)"}),
      key<&Scene::solver, &SolverSettings::smoothing_m>(
          {"smoothing", ranges::kSmoothing, kMapTraces,
           "How far power may spread from pixels that got too few rays; 0 gives a map without bias"}),
      key<&Scene::solver, &SolverSettings::target_error_db>(
          {"target_error", Range{Unit::decibels, 0.001, 20}, kMapTraces,
           "A map is traced until 95% of its pixels have this standard error, or its rays are spent",
           "1 dB without rays, else none"}),
      key<&Scene::solver, &SolverSettings::target_floor_db>(
          {"target_floor", Range{Unit::decibels, -400, 0}, kMapTraces,
           "The path gain below which pixels do not count for target_error"}),
      key<&Scene::solver, &SolverSettings::shared_trace>({"shared_trace", YesOrNo{}, kOnlyResults,
                                                          "Traces each site once, and applies its antennas afterwards",
                                                          "true for sites with several antennas"}),
      key<&Scene::solver, &SolverSettings::pruning_db>(
          {"pruning", Range{Unit::decibels, 0, INFINITY}, kOnlyResults,
           "Diffracted paths this far below their link's power are left out"}),
      key<&Scene::solver, &SolverSettings::paths_per_link>(
          {"paths_per_link", CountRange{1, 1'000'000}, kOnlyResults,
           "The most diffracted paths kept for a link, and the most scattered ones"}),
      key<&Scene::solver, &SolverSettings::receiver_rays>(
          {"receiver_rays", CountRange{1, 1'000'000}, kOnlyResults,
           "Rays from each receiver, which find reflections after an edge or a rough wall",
           "a thousandth of rays, from 4,096 to 65,536"}),
  };
}

Keys<Scene> launch_keys() {
  return {
      key<&Scene::launch, &LaunchOverrides::block>(
          {"block", CountRange{0, 1024}, kMapTraces | kReading,
           "Threads in a block of the GPU, a multiple of 32; 0 leaves it to rfsim"}),
      key<&Scene::launch, &LaunchOverrides::grid>(
          {"grid", CountRange{0, INT32_MAX}, kMapTraces, "Blocks in a launch; 0 leaves it to rfsim"}),
      key<&Scene::launch, &LaunchOverrides::batch>(
          {"batch", CountRange{0, kMaxRays}, kMapTraces, "The most rays in a launch; 0 leaves it to rfsim"}),
  };
}

Keys<Scene> atmosphere_keys() {
  return {
      key<&Scene::atmosphere, &Atmosphere::gas>(
          {"gas", YesOrNo{}, kMapTraces, "Absorption by oxygen and water vapour, by ITU-R P.676"}),
      key<&Scene::atmosphere, &Atmosphere::temperature_c>(
          {"temperature", Range{Unit::celsius, -100, 100}, kMapTraces, "The temperature of the air"}),
      key<&Scene::atmosphere, &Atmosphere::pressure_hpa>(
          {"pressure", Range{Unit::hectopascals, 10, 2000}, kMapTraces, "The pressure of the air"}),
      key<&Scene::atmosphere, &Atmosphere::water_vapour_g_m3>(
          {"water_vapour", Range{Unit::grams_per_cubic_metre, 0, 100}, kMapTraces, "The density of water vapour"}),
      key<&Scene::atmosphere, &Atmosphere::rain_mm_h>(
          {"rain", Range{Unit::mm_per_hour, 0, 500}, kMapTraces, "The rain rate, for ITU-R P.838"}),
      key<&Scene::atmosphere, &Atmosphere::clutter_db_per_m>(
          {"clutter_loss", Range{Unit::db_per_metre, 0, 1}, kMapTraces,
           "A further loss along every path, which is the same everywhere"}),
  };
}

Keys<Scene> buildings_keys() {
  return {
      key<&Scene::buildings, &Buildings::model>(
          {"model", Choices{"shell", "facade"}, kMapTraces | kReading,
           "A shell is a smooth, hollow slab; a facade is rough outside and lossy inside. It holds for all but the "
           "terrain and materials named *_ground",
           "facade for map data and a generated city; else shell"}),
      key<&Scene::buildings, &Buildings::entry>({"entry", Choices{"traditional", "efficient"}, kMapTraces,
                                                 "The low-loss or the high-loss building of 3GPP TR 38.901"}),
  };
}

Keys<Scene> earth_keys() {
  return {
      key<&Scene::earth, &Earth::k>(
          {"k", Range{Unit::none, 0.1, INFINITY}, kTracesAndPaths,
           "The effective radius of the Earth under a terrain, over the true one; .inf is flat"}),
  };
}

Keys<Scene> clutter_model_keys() {
  return {
      key<&Scene::clutter_model, &ClutterModel::density>(
          {"density", Range{Unit::none, 0, 100}, kMapTraces, "Multiplies the clutter's loss for each metre"}),
      key<&Scene::clutter_model, &ClutterModel::absorption_db>(
          {"absorption", Range{Unit::decibels, 0, 100}, kMapTraces,
           "What leaves take from a wave that scatters amid them"}),
      key<&Scene::clutter_model, &ClutterModel::scattering_db>(
          {"scattering", Range{Unit::decibels, -100, 20}, kMapTraces, "Added to the power that clutter scatters"}),
  };
}

Keys<Scene> blend_keys() {
  return {
      key<&Scene::blend, &Blend::median_weight>(
          {"median_weight", ranges::kMedianWeight, kMapTraces,
           "How far the expected level leans on the median of such places, out of sight"}),
      key<&Scene::blend, &Blend::in_sight>(
          {"in_sight", ranges::kShare, kMapTraces,
           "The share of that weight which holds in sight too, for a place whose lines of sight prove unreliable"}),
      key<&Scene::blend, &Blend::pattern_depth_db>(
          {"pattern_depth", ranges::kPatternDepth, kMapTraces,
           "How far below its peak an antenna's gain can count in that median"}),
  };
}

Keys<Scene> network_keys() {
  return {
      key<&Scene::network, &NetworkSettings::noise_figure_db>(
          {"noise_figure", ranges::kNoiseFigure, kReading, "A handset's noise figure"}),
      key<&Scene::network, &NetworkSettings::load>(
          {"load", ranges::kShare, kOnlyResults, "The share of the time that other transmitters interfere"}),
      key<&Scene::network, &NetworkSettings::subcarrier_spacing_hz>(
          {"subcarrier_spacing", ranges::kSubcarrierSpacing, kReading,
           "The spacing for transmitters that have none of their own"}),
      key<&Scene::network, &NetworkSettings::location_probability>(
          {"location_probability", Range{Unit::none, 0.001, 0.999}, kReading,
           "Coverage counts a pixel as served at the level that this share of the measurements in it would reach"}),
      key<&Scene::network, &NetworkSettings::overlap_db>(
          {"overlap", Range{Unit::decibels, 0, 60}, kOnlyResults,
           "A transmitter overlaps the best server where its RSRP is this near"}),
      key<&Scene::network, &NetworkSettings::downlink_share>(
          {"downlink_share", ranges::kShare, kOnlyResults,
           "The downlink's share of the time, where both directions take turns on one channel",
           "each direction has a channel of its own"}),
      key<&Scene::network, &NetworkSettings::handset_power_dbm>(
          {"handset_power", ranges::kPower, kOnlyResults, "A handset's power, for the uplink"}),
      key<&Scene::network, &NetworkSettings::site_noise_figure_db>(
          {"site_noise_figure", ranges::kNoiseFigure, kOnlyResults, "A site's noise figure, for the uplink"}),
      key<&Scene::network, &NetworkSettings::uplink_margin_db>(
          {"uplink_margin", ranges::kNoiseFigure, kOnlyResults, "How much other handsets raise a site's noise"}),
  };
}

Keys<Scene> map_keys() {
  return {
      key<&Scene::map, &MapGrid::cell_m>({"cell", ranges::kExtent, kMapTraces | kReading, "The side of a pixel",
                                          "1 m, or 2, 5, 10, ... where a side of the map would pass 2,000 pixels"}),
      key<&Scene::map_delay_spread>({"delay_spread", YesOrNo{}, kMapTraces, "Adds the layer of RMS delay spread"}),
      key<&Scene::map_options, &MapOptions::building_height>(
          {"building_height", YesOrNo{}, kOnlyResults, "Adds the layer of building heights"}),
      key<&Scene::map_options, &MapOptions::by_building>({"by_building", YesOrNo{}, kOnlyResults,
                                                          "Adds a table of the coverage in each building",
                                                          "true with heights or floors"}),
      key<&Scene::map_options, &MapOptions::per_transmitter>({"per_transmitter", YesOrNo{}, kReading,
                                                              "Keeps each transmitter's own layers",
                                                              "true if they fit in memory"}),
      key<&Scene::map_options, &MapOptions::reach_m>(
          {"reach", Range{Unit::metres, 1e-6, INFINITY}, kOnlyResults,
           "How far east, west, north and south of itself a site is traced",
           "the whole map with layers per transmitter; else wherever the site can matter"}),
  };
}

Keys<Scene> channel_keys() {
  return {
      key<&Scene::channel, &ChannelSettings::subcarriers>(
          {"subcarriers", CountRange{1, 1 << 20}, kOnlyResults, "The number of subcarriers in the frequency response"}),
      key<&Scene::channel, &ChannelSettings::spacing_hz>(
          {"spacing", Range{Unit::hertz, 100, 1e10}, kOnlyResults, "The spacing of those subcarriers"}),
      key<&Scene::channel, &ChannelSettings::max_paths>(
          {"max_paths", CountRange{1, 1 << 20}, kOnlyResults, "The most paths in a link's responses"}),
      key<&Scene::channel, &ChannelSettings::normalize_delays>(
          {"normalize_delays", YesOrNo{}, kOnlyResults, "Puts each link's first path at delay 0"}),
      key<&Scene::channel, &ChannelSettings::time_steps>(
          {"num_time_steps", CountRange{1, 1'000'000}, kReading,
           "Steps of time over which each path's phase turns by its Doppler shift"}),
      key<&Scene::channel, &ChannelSettings::sampling_frequency_hz>({"sampling_frequency",
                                                                     Range{Unit::hertz, 1e-6, 1e12}, kOnlyResults,
                                                                     "The number of those steps in a second"}),
      key<&Scene::channel, &ChannelSettings::exact_arrays>(
          {"exact_arrays", YesOrNo{}, kOnlyResults, "Gives each element of an array its own distances and angles"}),
  };
}

Keys<Scene> time_keys() {
  return {
      key<&Scene::time, &TimeSteps::count>(
          {"steps", CountRange{1, 100'000}, kReading, "How many moments are solved, from time 0 on", "required"}),
      key<&Scene::time, &TimeSteps::step_s>(
          {"step", Range{Unit::seconds, 1e-12, 1e6}, kReading, "The time between them", "required"}),
  };
}

}  // namespace

const std::vector<Section>& sections() {
  static const std::vector<Section> all{{"", top_keys()},
                                        optional_section<&Scene::map>("map", map_keys()),
                                        optional_section<&Scene::channel>("channel", channel_keys()),
                                        optional_section<&Scene::time>("time", time_keys()),
                                        {"solver", solver_keys()},
                                        {"atmosphere", atmosphere_keys()},
                                        {"buildings", buildings_keys()},
                                        {"clutter_model", clutter_model_keys()},
                                        {"blend", blend_keys()},
                                        optional_section<&Scene::earth>("earth", earth_keys()),
                                        {"network", network_keys()},
                                        {"launch", launch_keys()}};
  return all;
}

const Section* section_named(std::string_view name) {
  for (const Section& section : sections()) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

}  // namespace rfsim::keys
