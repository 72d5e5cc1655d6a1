#pragma once
// Antennas and arrays, as a scene describes them.

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernel/vec.hpp"

namespace rfsim {

enum class Pattern { isotropic, dipole, half_wave_dipole, tr38901, sector, file };

/// `cross` is two ports, at -45 and +45 degrees; `dual` is two ports, vertical and horizontal.
enum class Polarization { vertical, horizontal, cross, dual };

struct SectorShape {
  double gain_dbi = 17;
  double h_beamwidth_deg = 65;
  double v_beamwidth_deg = 10;
  double front_to_back_db = 30;
  double electrical_tilt_deg = 0;
};

/// 3GPP TR 38.901 Table 7.3-1.
inline constexpr SectorShape kTr38901Shape{8, 65, 65, 30, 0};

/// Gains over the whole sphere in the antenna's own frame. Row 0 looks straight up and the last row straight
/// down; column 0 is the boresight, and columns go once round, clockwise from above, without repeating it.
struct GainGrid {
  uint32_t rows = 0, columns = 0;
  std::vector<float> gain_dbi;
};

/// A planar array facing the boresight.
struct ArrayLayout {
  uint32_t rows = 1, columns = 1;
  double spacing_wavelengths = 0.5;
  std::optional<double> row_spacing_wavelengths{}, column_spacing_wavelengths{};  ///< In place of that.
  /// In place of the grid, one for each of rows times columns: in wavelengths along the boresight, to its left, and up.
  std::vector<Vec3d> positions{};

  [[nodiscard]] uint32_t elements() const { return rows * columns; }
};

/// What a boresight follows.
struct LookAt {
  std::string name;  ///< Of a transmitter, a receiver or an object. Empty for the point.
  Vec3d point{};
};

/// A beam direction relative to the boresight: azimuth clockwise, downtilt downwards.
struct Steering {
  double azimuth_deg = 0;
  double downtilt_deg = 0;
};

struct Antenna {
  Pattern pattern = Pattern::isotropic;
  SectorShape sector;
  std::string pattern_file;              ///< Where `grid` came from.
  std::shared_ptr<const GainGrid> grid;  ///< For Pattern::file.
  Polarization polarization = Polarization::vertical;
  double azimuth_deg = 0;   ///< Clockwise from north.
  double downtilt_deg = 0;  ///< Mechanical, positive downwards.
  double roll_deg = 0;      ///< About the boresight.
  ArrayLayout array;
  std::optional<Steering> steering;
  /// One per element, down each column in turn, instead of `steering`; scaled to unit power. With neither, the
  /// array's beam is on the boresight. With two polarisations, there may also be one per port: a set for each.
  std::vector<std::complex<double>> weights;
  /// What a scene file asked of its pattern file. `grid` has both already.
  std::optional<double> file_gain_dbi{}, file_tilt_deg{};
  /// Instead of `steering` or `weights`: a transmitter serves each cell and each receiver with the best of these.
  std::vector<Steering> beams{};
  std::shared_ptr<const LookAt> look_at{};  ///< If set, a simulator takes the azimuth and the downtilt from it.

  [[nodiscard]] uint32_t polarizations() const {
    return polarization == Polarization::cross || polarization == Polarization::dual ? 2 : 1;
  }
};

}  // namespace rfsim
