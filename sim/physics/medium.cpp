#include "sim/physics/medium.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rfsim {
namespace {

/// ITU-R P.676-13 Annex 1, Table 1. Its a4 is 0 for every line.
struct OxygenLine {
  double ghz, a1, a2, a3, a5, a6;
};

constexpr OxygenLine kOxygenLines[] = {{50.474214, 0.975, 9.651, 6.69, 2.566, 6.85},
                                       {50.987745, 2.529, 8.653, 7.17, 2.246, 6.8},
                                       {51.50336, 6.193, 7.709, 7.64, 1.947, 6.729},
                                       {52.021429, 14.32, 6.819, 8.11, 1.667, 6.64},
                                       {52.542418, 31.24, 5.983, 8.58, 1.388, 6.526},
                                       {53.066934, 64.29, 5.201, 9.06, 1.349, 6.206},
                                       {53.595775, 124.6, 4.474, 9.55, 2.227, 5.085},
                                       {54.130025, 227.3, 3.8, 9.96, 3.17, 3.75},
                                       {54.67118, 389.7, 3.182, 10.37, 3.558, 2.654},
                                       {55.221384, 627.1, 2.618, 10.89, 2.56, 2.952},
                                       {55.783815, 945.3, 2.109, 11.34, -1.172, 6.135},
                                       {56.264774, 543.4, 0.014, 17.03, 3.525, -0.978},
                                       {56.363399, 1331.8, 1.654, 11.89, -2.378, 6.547},
                                       {56.968211, 1746.6, 1.255, 12.23, -3.545, 6.451},
                                       {57.612486, 2120.1, 0.91, 12.62, -5.416, 6.056},
                                       {58.323877, 2363.7, 0.621, 12.95, -1.932, 0.436},
                                       {58.446588, 1442.1, 0.083, 14.91, 6.768, -1.273},
                                       {59.164204, 2379.9, 0.387, 13.53, -6.561, 2.309},
                                       {59.590983, 2090.7, 0.207, 14.08, 6.957, -0.776},
                                       {60.306056, 2103.4, 0.207, 14.15, -6.395, 0.699},
                                       {60.434778, 2438, 0.386, 13.39, 6.342, -2.825},
                                       {61.150562, 2479.5, 0.621, 12.92, 1.014, -0.584},
                                       {61.800158, 2275.9, 0.91, 12.63, 5.014, -6.619},
                                       {62.41122, 1915.4, 1.255, 12.17, 3.029, -6.759},
                                       {62.486253, 1503, 0.083, 15.13, -4.499, 0.844},
                                       {62.997984, 1490.2, 1.654, 11.74, 1.856, -6.675},
                                       {63.568526, 1078, 2.108, 11.34, 0.658, -6.139},
                                       {64.127775, 728.7, 2.617, 10.88, -3.036, -2.895},
                                       {64.67891, 461.3, 3.181, 10.38, -3.968, -2.59},
                                       {65.224078, 274, 3.8, 9.96, -3.528, -3.68},
                                       {65.764779, 153, 4.473, 9.55, -2.548, -5.002},
                                       {66.302096, 80.4, 5.2, 9.06, -1.66, -6.091},
                                       {66.836834, 39.8, 5.982, 8.58, -1.68, -6.393},
                                       {67.369601, 18.56, 6.818, 8.11, -1.956, -6.475},
                                       {67.900868, 8.172, 7.708, 7.64, -2.216, -6.545},
                                       {68.431006, 3.397, 8.652, 7.17, -2.492, -6.6},
                                       {68.960312, 1.334, 9.65, 6.69, -2.773, -6.65},
                                       {118.750334, 940.3, 0.01, 16.64, -0.439, 0.079},
                                       {368.498246, 67.4, 0.048, 16.4, 0, 0},
                                       {424.76302, 637.7, 0.044, 16.4, 0, 0},
                                       {487.249273, 237.4, 0.049, 16, 0, 0},
                                       {715.392902, 98.1, 0.145, 16, 0, 0},
                                       {773.83949, 572.3, 0.141, 16.2, 0, 0},
                                       {834.145546, 183.1, 0.145, 14.7, 0, 0}};

/// Table 2.
struct VapourLine {
  double ghz, b1, b2, b3, b4, b5, b6;
};

constexpr VapourLine kVapourLines[] = {{22.23508, 0.1079, 2.144, 26.38, 0.76, 5.087, 1},
                                       {67.80396, 0.0011, 8.732, 28.58, 0.69, 4.93, 0.82},
                                       {119.99594, 0.0007, 8.353, 29.48, 0.7, 4.78, 0.79},
                                       {183.310087, 2.273, 0.668, 29.06, 0.77, 5.022, 0.85},
                                       {321.22563, 0.047, 6.179, 24.04, 0.67, 4.398, 0.54},
                                       {325.152888, 1.514, 1.541, 28.23, 0.64, 4.893, 0.74},
                                       {336.227764, 0.001, 9.825, 26.93, 0.69, 4.74, 0.61},
                                       {380.197353, 11.67, 1.048, 28.11, 0.54, 5.063, 0.89},
                                       {390.134508, 0.0045, 7.347, 21.52, 0.63, 4.81, 0.55},
                                       {437.346667, 0.0632, 5.048, 18.45, 0.6, 4.23, 0.48},
                                       {439.150807, 0.9098, 3.595, 20.07, 0.63, 4.483, 0.52},
                                       {443.018343, 0.192, 5.048, 15.55, 0.6, 5.083, 0.5},
                                       {448.001085, 10.41, 1.405, 25.64, 0.66, 5.028, 0.67},
                                       {470.888999, 0.3254, 3.597, 21.34, 0.66, 4.506, 0.65},
                                       {474.689092, 1.26, 2.379, 23.2, 0.65, 4.804, 0.64},
                                       {488.490108, 0.2529, 2.852, 25.86, 0.69, 5.201, 0.72},
                                       {503.568532, 0.0372, 6.731, 16.12, 0.61, 3.98, 0.43},
                                       {504.482692, 0.0124, 6.731, 16.12, 0.61, 4.01, 0.45},
                                       {547.67644, 0.9785, 0.158, 26, 0.7, 4.5, 1},
                                       {552.02096, 0.184, 0.158, 26, 0.7, 4.5, 1},
                                       {556.935985, 497, 0.159, 30.86, 0.69, 4.552, 1},
                                       {620.700807, 5.015, 2.391, 24.38, 0.71, 4.856, 0.68},
                                       {645.766085, 0.0067, 8.633, 18, 0.6, 4, 0.5},
                                       {658.00528, 0.2732, 7.816, 32.1, 0.69, 4.14, 1},
                                       {752.033113, 243.4, 0.396, 30.86, 0.68, 4.352, 0.84},
                                       {841.051732, 0.0134, 8.177, 15.9, 0.33, 5.76, 0.45},
                                       {859.965698, 0.1325, 8.055, 30.6, 0.68, 4.09, 0.84},
                                       {899.303175, 0.0547, 7.914, 29.85, 0.68, 4.53, 0.9},
                                       {902.611085, 0.0386, 8.429, 28.65, 0.7, 5.1, 0.95},
                                       {906.205957, 0.1836, 5.11, 24.08, 0.7, 4.7, 0.53},
                                       {916.171582, 8.4, 1.441, 26.73, 0.7, 5.15, 0.78},
                                       {923.112692, 0.0079, 10.293, 29, 0.7, 5, 0.8},
                                       {970.315022, 9.009, 1.919, 25.5, 0.64, 4.94, 0.67},
                                       {987.926764, 134.6, 0.257, 29.85, 0.68, 4.55, 0.9},
                                       {1780, 17506, 0.952, 196.3, 2, 24.15, 5}};

/// The line shape of equation (5).
double absorption_line_shape(double ghz, double line_ghz, double width, double interference) {
  const auto wing = [&](double offset) { return (width - interference * offset) / (square(offset) + square(width)); };
  return ghz / line_ghz * (wing(line_ghz - ghz) + wing(line_ghz + ghz));
}

/// A curve of ITU-R P.838-3 equations (2) and (3): Gaussians a exp(-((x - b) / c)^2) on a straight line.
struct RainCurve {
  std::array<std::array<double, 3>, 5> gaussians;
  double slope, intercept;

  [[nodiscard]] double at(double log_ghz) const {
    double sum = slope * log_ghz + intercept;
    for (const auto& [a, b, c] : gaussians) sum += a == 0 ? 0 : a * std::exp(-square((log_ghz - b) / c));
    return sum;
  }
};

// Tables 1 to 4.
constexpr RainCurve kRainLogKHorizontal{{{{-5.33980, -0.10008, 1.13098},
                                          {-0.35351, 1.26970, 0.45400},
                                          {-0.23789, 0.86036, 0.15354},
                                          {-0.94158, 0.64552, 0.16817}}},
                                        -0.18961,
                                        0.71147};
constexpr RainCurve kRainLogKVertical{{{{-3.80595, 0.56934, 0.81061},
                                        {-3.44965, -0.22911, 0.51059},
                                        {-0.39902, 0.73042, 0.11899},
                                        {0.50167, 1.07319, 0.27195}}},
                                      -0.16398,
                                      0.63297};
constexpr RainCurve kRainAlphaHorizontal{{{{-0.14318, 1.82442, -0.55187},
                                           {0.29591, 0.77564, 0.19822},
                                           {0.32177, 0.63773, 0.13164},
                                           {-5.37610, -0.96230, 1.47828},
                                           {16.1721, -3.29980, 3.43990}}},
                                         0.67849,
                                         -1.95537};
constexpr RainCurve kRainAlphaVertical{{{{-0.07771, 2.33840, -0.76284},
                                         {0.56727, 0.95545, 0.54039},
                                         {-0.20238, 1.14520, 0.26809},
                                         {-48.2991, 0.791669, 0.116226},
                                         {48.5833, 0.791459, 0.116479}}},
                                       -0.053739,
                                       0.83433};

}  // namespace

double gas_db_per_km(const Atmosphere& atmosphere, double frequency_hz) {
  const double ghz = frequency_hz / 1e9;
  const double kelvin = atmosphere.temperature_c + 273.15;
  const double theta = 300 / kelvin;
  const double vapour_hpa = atmosphere.water_vapour_g_m3 * kelvin / 216.7;  // Equation (4).
  const double dry_hpa = max_of(atmosphere.pressure_hpa - vapour_hpa, 0.0);
  const double broadening = (dry_hpa + vapour_hpa) * std::pow(theta, 0.8);
  if (broadening == 0) return 0;

  // The dry continuum, equations (8) and (9).
  const double debye_width = 5.6e-4 * broadening;
  double refractivity = ghz * dry_hpa * square(theta) *
                        (6.14e-5 * debye_width / (square(debye_width) + square(ghz)) +
                         1.4e-12 * dry_hpa * std::pow(theta, 1.5) / (1 + 1.9e-5 * std::pow(ghz, 1.5)));
  // Strengths by equation (3), widths by (6), interference by (7).
  for (const OxygenLine& line : kOxygenLines) {
    const double strength = line.a1 * 1e-7 * dry_hpa * std::pow(theta, 3) * std::exp(line.a2 * (1 - theta));
    const double width = line.a3 * 1e-4 * (dry_hpa * std::pow(theta, 0.8) + 1.1 * vapour_hpa * theta);
    const double interference = (line.a5 + line.a6 * theta) * 1e-4 * broadening;
    refractivity += strength * absorption_line_shape(ghz, line.ghz, std::hypot(width, 1.5e-3), interference);
  }
  for (const VapourLine& line : kVapourLines) {
    const double strength = line.b1 * 0.1 * vapour_hpa * std::pow(theta, 3.5) * std::exp(line.b2 * (1 - theta));
    const double width =
        line.b3 * 1e-4 * (dry_hpa * std::pow(theta, line.b4) + line.b5 * vapour_hpa * std::pow(theta, line.b6));
    const double with_doppler =
        0.535 * width + std::sqrt(0.217 * square(width) + 2.1316e-12 * square(line.ghz) / theta);
    refractivity += strength * absorption_line_shape(ghz, line.ghz, with_doppler, 0);
  }
  return 0.1820 * ghz * refractivity;  // Equation (1).
}

double rain_db_per_km(double rain_mm_h, double frequency_hz) {
  if (rain_mm_h <= 0 || frequency_hz < 1e9) return 0;
  const double log_ghz = std::log10(frequency_hz / 1e9);
  const double k_h = std::pow(10.0, kRainLogKHorizontal.at(log_ghz));
  const double k_v = std::pow(10.0, kRainLogKVertical.at(log_ghz));
  // Equations (4) and (5) at a tilt of 45 degrees, where the elevation drops out; then (1).
  const double alpha = (k_h * kRainAlphaHorizontal.at(log_ghz) + k_v * kRainAlphaVertical.at(log_ghz)) / (k_h + k_v);
  return (k_h + k_v) / 2 * std::pow(rain_mm_h, alpha);
}

double woodland_db_per_m(double frequency_hz) {
  constexpr double kTableEndGhz = 2.1175, kSlopeStartGhz = 5;
  const double ghz = frequency_hz / 1e9;
  const auto of_table = [](double at_ghz) { return 0.19 * std::pow(at_ghz, 0.7); };
  const auto initial_slope = [](double at_ghz) { return 0.2 * at_ghz; };
  if (ghz <= kTableEndGhz) return of_table(ghz);
  if (ghz >= kSlopeStartGhz) return initial_slope(ghz);
  const double between = std::log(ghz / kTableEndGhz) / std::log(kSlopeStartGhz / kTableEndGhz);
  return std::pow(of_table(kTableEndGhz), 1 - between) * std::pow(initial_slope(kSlopeStartGhz), between);
}

double woodland_most_db(double frequency_hz) {
  constexpr double kMostInTableDb = 34.1;
  return std::min(1.15 * std::pow(frequency_hz / 1e6, 0.43), kMostInTableDb);
}

std::vector<float> vegetation_losses(const Vegetation& vegetation) {
  std::vector<float> losses;
  if (!vegetation.mesh) return losses;
  for (const uint32_t kind : vegetation.mesh->materials)
    losses.push_back(vegetation.loss_db_per_m.at(kind).value_or(-1));
  return losses;
}

MediumView open_air(const Atmosphere& atmosphere, double frequency_hz) {
  const double gas = atmosphere.gas ? gas_db_per_km(atmosphere, frequency_hz) : 0;
  MediumView medium;
  medium.air_db_per_m = (gas + rain_db_per_km(atmosphere.rain_mm_h, frequency_hz)) / 1e3 + atmosphere.clutter_db_per_m;
  medium.woodland_db_per_m = woodland_db_per_m(frequency_hz);
  return medium;
}

}  // namespace rfsim
