#include "sim/network/notes.hpp"

#include <fmt/core.h>

#include "sim/map/finisher.hpp"
#include "sim/map/kernel/error_pass.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {

void TraceNotes::Worst::add(uint32_t index, double own_share, const MapAccuracy& own) {
  all.insert(index);
  if (own_share > share) *this = {std::move(all), index, own_share, own};
}

void TraceNotes::take(const MapWindow& window) {
  constexpr double kMostUnknownShare = 0.05;
  for (size_t i = 0; i < window.transmitters.size(); ++i) {
    const uint32_t index = window.transmitters[i];
    const MapAccuracy& accuracy = window.accuracy[i];
    const double unknown =
        static_cast<double>(accuracy.cells_unknown) / static_cast<double>(std::max<uint64_t>(accuracy.cells, 1));
    if (window.search_cut_short[i] != 0) cut_short_.add(index, 1, accuracy);
    if (checks_target_ && accuracy.share_on_target() < Finisher::kRequiredShare)
      off_target_.add(index, 1 - accuracy.share_on_target(), accuracy);
    if (unknown > kMostUnknownShare) starved_.add(index, unknown, accuracy);
    if (accuracy.share_beyond_depth > kNotableBeyondDepth)
      too_shallow_.add(index, accuracy.share_beyond_depth, accuracy);
  }
}

std::string TraceNotes::who(const Worst& worst) const {
  return fmt::format("transmitter '{}'{}", scene_.transmitters[worst.transmitter].name,
                     worst.all.size() > 1 ? fmt::format(" (and {} more)", worst.all.size() - 1) : "");
}

Warnings TraceNotes::warnings() const {
  Warnings warnings;
  if (!cut_short_.all.empty()) {
    warnings.add(
        "search_cut_short", {},
        who(cut_short_) +
            " lights more edges by way of walls than a map keeps, so some shadows read low; lower solver.max_depth");
  }
  if (!off_target_.all.empty()) {
    const MapAccuracy& accuracy = off_target_.accuracy;
    warnings.add(
        "target_error_missed", {},
        fmt::format("{}: after all {} rays, {:.1f}% of the pixels above {:g} dB are within the target error of "
                    "{:g} dB, not 95%; allow more rays",
                    who(off_target_), accuracy.rays, 100 * accuracy.share_on_target(), scene_.solver.target_floor_db,
                    accuracy.target_error_db));
  }
  if (!starved_.all.empty()) {
    warnings.add("too_few_rays", {},
                 fmt::format("{}: too few of its {} rays reached {:.0f}% of the pixels, whose error is above {:g} dB; "
                             "raise solver.rays{}, or use a larger map.cell",
                             who(starved_), starved_.accuracy.rays, 100 * starved_.share, AccuracyPass::kUnknownDb,
                             scene_.solver.sampling == Sampling::learned ? "" : ", set solver.sampling to learned"));
  }
  if (!too_shallow_.all.empty()) {
    warnings.add(
        "depth_too_low", {},
        fmt::format(
            "{}: paths of more than {} interactions would raise its pixels' power by a mean of about {:.0f} dB; "
            "raise solver.max_depth",
            who(too_shallow_), scene_.solver.depth(), 10 * std::log10(1 + too_shallow_.share)));
  }
  return warnings;
}

}  // namespace rfsim
