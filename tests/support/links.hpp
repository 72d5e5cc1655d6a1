#pragma once

#include "rfsim/paths.hpp"
#include "sim/analysis/responses.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {

Receiver receiver_at(Vec3d position, Polarization polarization = Polarization::vertical);

/// The scene with its first transmitter and first receiver exchanged, antennas included.
Scene swapped(Scene scene);

double gain_db(const Link& link);
double coherent_db(const Link& link);
std::vector<std::string> letters_of(const Link& link);
/// Summed over the paths whose letters include this one; linear.
double gain_with(const Link& link, char letter);
bool warns_of(const Results& results, const std::string& words);

bool has_warning(const Results& results, const std::string& kind);
std::vector<std::complex<float>> response(const ChannelTable& table, const ResponseRequest& request);

/// Expects each path to have a partner with the same letters (in reverse if `reversed`), gain and delay.
void expect_same_paths(const Link& a, const Link& b, bool reversed = false, double tolerance_db = 0.01);
/// Whether two links hold the same bits.
bool identical(const Link& a, const Link& b);

class PathTest : public OnEveryBackend {
 protected:
  [[nodiscard]] std::vector<Link> links(const Scene& scene) const { return solve(scene).paths->links; }
  [[nodiscard]] Link link_to(Scene scene, Vec3d position, Polarization polarization = Polarization::vertical) const {
    scene.receivers = {receiver_at(position, polarization)};
    return links(scene).front();
  }
};

/// The same with fewer rays, which are plenty for a handful of surfaces.
Scene quick(Scene scene, uint64_t rays = 50'000);

}  // namespace rfsim::test
