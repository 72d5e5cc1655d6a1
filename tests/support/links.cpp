#include "tests/support/links.hpp"

#include <algorithm>

namespace rfsim::test {

Receiver receiver_at(Vec3d position, Polarization polarization) {
  Receiver receiver;
  receiver.name = "rx";
  receiver.position = position;
  receiver.antenna.polarization = polarization;
  return receiver;
}

Scene swapped(Scene scene) {
  std::swap(static_cast<Device&>(scene.transmitters.front()), scene.receivers.front());
  return scene;
}

Scene quick(Scene scene, uint64_t rays) {
  scene.solver.rays = rays;
  return scene;
}

double gain_db(const Link& link) {
  return to_db(link_statistics(link).gain);
}

double coherent_db(const Link& link) {
  return to_db(link_statistics(link).coherent_gain);
}

std::vector<std::string> letters_of(const Link& link) {
  std::vector<std::string> all;
  all.reserve(link.paths.size());
  for (const Path& path : link.paths) all.push_back(link.letters(path));
  return all;
}

double gain_with(const Link& link, char letter) {
  double sum = 0;
  for (const Path& path : link.paths)
    sum += link.letters(path) != "LOS" && link.letters(path).find(letter) != std::string::npos ? path.gain : 0;
  return sum;
}

bool warns_of(const Results& results, const std::string& words) {
  return std::ranges::any_of(results.warnings,
                             [&](const std::string& text) { return text.find(words) != std::string::npos; });
}

void expect_same_paths(const Link& a, const Link& b, bool reversed, double tolerance_db) {
  EXPECT_FALSE(a.paths.empty());
  EXPECT_EQ(a.paths.size(), b.paths.size());
  for (const Path& path : a.paths) {
    std::string letters = a.letters(path);
    if (reversed && letters != "LOS") std::ranges::reverse(letters);
    const auto matches = [&](const Path& other) {
      return b.letters(other) == letters && std::abs(other.delay_s - path.delay_s) < 1e-11 &&
             std::abs(to_db(other.gain / path.gain)) < tolerance_db;
    };
    EXPECT_TRUE(std::ranges::any_of(b.paths, matches))
        << letters << ", " << to_db(path.gain) << " dB, " << path.delay_s * 1e9 << " ns";
  }
}

bool has_warning(const Results& results, const std::string& kind) {
  return std::ranges::count(results.warnings.details(), kind, &Warning::kind) > 0;
}

std::vector<std::complex<float>> response(const ChannelTable& table, const ResponseRequest& request) {
  std::vector<std::complex<float>> values(size_of_extents(request.extents(ResponseShape::of(table))));
  emit_response(table, request, memory_sink(values.data()));
  return values;
}

bool identical(const Link& a, const Link& b) {
  return std::ranges::equal(a.paths, b.paths, [&](const Path& x, const Path& y) {
    return x.ports == y.ports && x.gain == y.gain && x.delay_s == y.delay_s && x.departure == y.departure &&
           x.arrival == y.arrival && a.letters(x) == b.letters(y) && a.points(x) == b.points(y);
  });
}

}  // namespace rfsim::test
