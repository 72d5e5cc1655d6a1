// The table of keys, continued: those of devices and materials. A site's trace is kept by its place, its frequency
// and its antenna, so the keys of devices make no other trace stale.

#include "sim/scene/keys.hpp"

#include "sim/scene/ranges.hpp"

namespace rfsim::keys {

const Keys<Transmitter>& transmitter() {
  static const Keys<Transmitter> all{
      make_key<Transmitter, &Transmitter::power_dbm>(
          {"power", ranges::kPower, kOnlyResults, "The power before the feeder"}),
      make_key<Transmitter, &Transmitter::frequency_hz>(
          {"frequency", ranges::kFrequency, kReading, "The middle of its channel", "the scene's"}),
      make_key<Transmitter, &Transmitter::bandwidth_hz>(
          {"bandwidth", ranges::kBandwidth, kReading, "The width of its channel", "the scene's"}),
      make_key<Transmitter, &Transmitter::technology>(
          {"technology", Choices{"other", "lte", "nr", "auto"}, kReading,
           "Decides its subcarriers and its rates; auto follows the frequency and the bandwidth", "the scene's"}),
      make_key<Transmitter, &Transmitter::subcarrier_spacing_hz>({"subcarrier_spacing", ranges::kSubcarrierSpacing,
                                                                  kReading, "The spacing of its carrier's subcarriers",
                                                                  "the usual one of its technology in this band"}),
      make_key<Transmitter, &Transmitter::feeder_loss_db>({"feeder_loss", Range{Unit::decibels, 0, 100}, kOnlyResults,
                                                           "The loss between the transmitter and its antenna"}),
  };
  return all;
}

const Keys<Antenna>& antenna() {
  static const Keys<Antenna> all{
      make_key<Antenna, &Antenna::polarization>(
          {"polarization", Choices{"V", "H", "cross", "VH"}, kOnlyResults,
           "Vertical or horizontal; cross is two ports at 45 degrees, and VH a vertical and a horizontal one"}),
      make_key<Antenna, &Antenna::azimuth_deg>(
          {"azimuth", ranges::kAngle, kOnlyResults, "The direction of the boresight, clockwise from north"}),
      make_key<Antenna, &Antenna::downtilt_deg>({"downtilt", ranges::kTilt, kOnlyResults,
                                                 "The mechanical tilt, positive downwards, on top of a pattern's own"}),
      make_key<Antenna, &Antenna::roll_deg>({"roll", ranges::kAngle, kOnlyResults, "The turn about the boresight"}),
  };
  return all;
}

const Keys<SectorShape>& sector() {
  static const Keys<SectorShape> all{
      make_key<SectorShape, &SectorShape::gain_dbi>(
          {"gain", ranges::kAntennaGain, kOnlyResults,
           "A sector's peak gain. Beside a pattern file, it replaces the file's"}),
      make_key<SectorShape, &SectorShape::h_beamwidth_deg>(
          {"h_beamwidth", ranges::kHorizontalBeamwidth, kOnlyResults, "A sector's half-power beamwidth in azimuth"}),
      make_key<SectorShape, &SectorShape::v_beamwidth_deg>(
          {"v_beamwidth", ranges::kVerticalBeamwidth, kOnlyResults, "A sector's half-power beamwidth in elevation"}),
      make_key<SectorShape, &SectorShape::front_to_back_db>(
          {"front_to_back", ranges::kFrontToBack, kOnlyResults, "A sector's front-to-back ratio"}),
      make_key<SectorShape, &SectorShape::electrical_tilt_deg>(
          {"electrical_tilt", ranges::kTilt, kOnlyResults,
           "A sector's electrical downtilt. Beside a pattern file, it replaces the file's"}),
  };
  return all;
}

const Keys<ArrayLayout>& array() {
  static const Keys<ArrayLayout> all{
      make_key<ArrayLayout, &ArrayLayout::rows>(
          {"rows", ranges::kArraySide, kReading, "The number of rows of elements"}),
      make_key<ArrayLayout, &ArrayLayout::columns>(
          {"cols", ranges::kArraySide, kReading, "The number of columns of elements"}),
      make_key<ArrayLayout, &ArrayLayout::spacing_wavelengths>(
          {"spacing", ranges::kArraySpacing, kReading, "The distance between elements"}),
      make_key<ArrayLayout, &ArrayLayout::row_spacing_wavelengths>(
          {"row_spacing", ranges::kArraySpacing, kReading, "The distance between rows", "spacing"}),
      make_key<ArrayLayout, &ArrayLayout::column_spacing_wavelengths>(
          {"col_spacing", ranges::kArraySpacing, kReading, "The distance between columns", "spacing"}),
  };
  return all;
}

const Keys<Steering>& steering() {
  static const Keys<Steering> all{
      make_key<Steering, &Steering::azimuth_deg>(
          {"azimuth", ranges::kAngle, kReading, "The beam's angle clockwise from the boresight"}),
      make_key<Steering, &Steering::downtilt_deg>(
          {"downtilt", ranges::kTilt, kReading, "The beam's angle below the boresight"}),
  };
  return all;
}

const Keys<Material>& material() {
  static const Keys<Material> all{
      make_key<Material, &Material::permittivity>({"permittivity", ranges::kPermittivity, kMapTraces | kReading,
                                                   "The real part of the relative permittivity", "its base's"}),
      make_key<Material, &Material::conductivity>(
          {"conductivity", ranges::kConductivity, kMapTraces | kReading,
           "The conductivity. A new material needs this and a permittivity, or a base, or a loss", "its base's"}),
      make_key<Material, &Material::loss_db>({"loss", ranges::kWallLoss, kMapTraces | kReading,
                                              "The loss through one wall at right angles; of a facade, on entry. It "
                                              "sets the conductivity at each frequency, so "
                                              "slanted rays lose more and the wall still reflects",
                                              "none"}),
      make_key<Material, &Material::thickness_m>(
          {"thickness", ranges::kThickness, kMapTraces | kReading,
           "A wall's thickness; .inf is a half-space, which lets nothing through", "0.1 m; .inf for a terrain"}),
      make_key<Material, &Material::scattering>(
          {"scattering", ranges::kShare, kMapTraces | kReading,
           "The effective roughness S: the square of S is the diffuse share of the reflected power",
           "0; by frequency for facades and a terrain"}),
      make_key<Material, &Material::automatic_scattering>(
          {"rough", YesOrNo{}, kMapTraces | kReading,
           "Whether a facade or a terrain takes its roughness from the frequency", "true unless scattering is given"}),
      make_key<Material, &Material::cross_polarization>({"cross_polarization", ranges::kShare, kMapTraces | kReading,
                                                         "The share of the diffuse power that changes polarisation"}),
      make_key<Material, &Material::lobe>({"lobe",
                                           Choices{"lambertian", "directive", "degli_esposti", "backscattering"},
                                           kMapTraces | kReading, "The pattern of the diffuse power"}),
      make_key<Material, &Material::lobe_exponent>({"lobe_exponent", ranges::kLobeExponent, kMapTraces | kReading,
                                                    "The exponent of the lobe; a higher one makes it narrower"}),
      make_key<Material, &Material::back_exponent>({"back_exponent", ranges::kLobeExponent, kMapTraces | kReading,
                                                    "The exponent of the backward part of a backscattering lobe"}),
      make_key<Material, &Material::forward_share>({"forward_share", ranges::kShare, kMapTraces | kReading,
                                                    "The weight of the forward part of a backscattering lobe"}),
      make_key<Material, &Material::may_extrapolate>(
          {"extrapolate", YesOrNo{}, kReading, "Uses a built-in formula beyond its frequencies without a warning",
           "true for a material that rfsim chose"}),
  };
  return all;
}

const Keys<RandomDrop>& random_drop() {
  static const Keys<RandomDrop> all{
      make_key<RandomDrop, &RandomDrop::count>(
          {"count", CountRange{1, limits::kReceivers}, kReading, "The number of receivers, all outdoors", "required"}),
      make_key<RandomDrop, &RandomDrop::height_m>(
          {"height", ranges::kCoordinate, kReading, "Their height above the ground"}),
      make_key<RandomDrop, &RandomDrop::seed>({"seed", CountRange{}, kReading, "Chooses their places"}),
      make_key<RandomDrop, &RandomDrop::radius_m>({"radius", ranges::kExtent, kReading,
                                                   "Their greatest distance from the center",
                                                   "over the map, else over the geometry"}),
  };
  return all;
}

}  // namespace rfsim::keys
