#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/picture/drawing.hpp"

namespace rfsim {

/// A drawing to stand in a web page.
class Svg final : public Drawing {
 public:
  Svg(int width, int height) : width_(width), height_(height) {}

  void fill(int left, int top, int width, int height, Color color) override;
  void text(Pixel at, std::string_view words, const TextStyle& style) override;
  void curve(const std::vector<Pixel>& points, double thickness, Color color, bool is_dashed);
  /// What `draw` adds shows these words under the pointer.
  void with_tooltip(std::string_view words, const std::function<void()>& draw);

  /// A screen reader says the `description`.
  [[nodiscard]] std::string element(std::string_view description) const;

 private:
  void stroke(Pixel a, Pixel b, double thickness, Color color, float opacity) override;

  int width_, height_;
  std::string body_;
};

}  // namespace rfsim
