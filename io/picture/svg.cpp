#include "io/picture/svg.hpp"

#include <fmt/core.h>

#include "io/format/escape.hpp"

namespace rfsim {
namespace {

std::string svg_color(Color color) {
  return fmt::format("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue);
}

}  // namespace

void Svg::fill(int left, int top, int width, int height, Color color) {
  body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>)", left, top, width, height,
                       svg_color(color));
}

void Svg::text(Pixel at, std::string_view words, const TextStyle& style) {
  constexpr const char* kAnchors[] = {"start", "middle", "end"};
  body_ += fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" dy=".36em" font-size="{}" text-anchor="{}"{}>{}</text>)svg",
      at.x, at.y, style.upwards ? " rotate(-90)" : "", style.size_px, kAnchors[static_cast<int>(style.anchor)],
      style.halo ? R"( stroke="#fff" stroke-width="6" paint-order="stroke")" : "", html_text(words));
}

void Svg::stroke(Pixel a, Pixel b, double thickness, Color color, float opacity) {
  body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke-width="{}" stroke="{}" opacity="{}"/>)", a.x,
                       a.y, b.x, b.y, thickness, svg_color(color), opacity);
}

void Svg::curve(const std::vector<Pixel>& points, double thickness, Color color, bool is_dashed) {
  body_ += R"(<polyline fill="none" points=")";
  for (const Pixel point : points) body_ += fmt::format("{:.1f} {:.1f} ", point.x, point.y);
  body_ += fmt::format(R"(" stroke-width="{}" stroke="{}" stroke-dasharray="{}"/>)", thickness, svg_color(color),
                       is_dashed ? 3 * thickness : 0);
}

void Svg::with_tooltip(std::string_view words, const std::function<void()>& draw) {
  body_ += "<g><title>" + html_text(words) + "</title>";
  draw();
  body_ += "</g>\n";
}

std::string Svg::element(std::string_view description) const {
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\" "
      "font-family=\"Helvetica, Arial, sans-serif\" fill=\"{}\" stroke-linecap=\"round\">\n{}</svg>\n",
      width_, height_, html_text(description), svg_color(kInkColor), body_);
}

}  // namespace rfsim
