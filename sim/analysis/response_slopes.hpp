#pragma once
// Derivatives of impulse responses. Those of frequency responses and taps follow by the same sums as the values.

#include "rfsim/gradients.hpp"
#include "sim/analysis/responses.hpp"
#include "sim/paths/kernel/slopes.hpp"

namespace rfsim {

/// Of the scene that the gradients were taken in. Throws InputError for exact arrays.
class ResponseSlopes {
 public:
  ResponseSlopes(const Scene& scene, const std::vector<Parameter>& parameters, const std::vector<LinkSlopes>& links,
                 const ChannelTable& table, const ChannelSettings& channel);

  /// Adds the amplitudes' derivative by one parameter to an array of their shape.
  void add_jacobian(uint32_t parameter, std::complex<float>* slopes) const;

  /// By parameter: the derivative of a real function of the amplitudes, from that by their real and imaginary parts.
  [[nodiscard]] std::vector<double> pull_back(const std::complex<float>* by_amplitudes) const;

 private:
  /// Calls `use(flat index, derivative)` for each amplitude that a path's slope reaches.
  template <class Use>
  void for_each_value(size_t link, const PathSlope& slope, const Use& use) const;

  const std::vector<LinkSlopes>& links_;
  const ChannelTable& table_;
  std::vector<ParameterEffect> effects_;
  ChannelView channels_;
  ResponseAxes axes_;
};

}  // namespace rfsim
