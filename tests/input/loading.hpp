#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "rfsim/scene.hpp"
#include "tests/support/files.hpp"

namespace rfsim::test {

using testing::HasSubstr;

/// Three lines that make a scene of whatever stands before them.
inline constexpr char kMastAndMap[] =
    "frequency: 3.5 GHz\ntransmitters: [{name: mast, position: [0, 0, 30]}]\nmap: {size: 100}\n";

/// Scenes in a folder of their own, beside the files that they name.
class SceneFolder : public testing::Test {
 protected:
  [[nodiscard]] Scene load(const std::string& text, const std::vector<std::string>& overrides = {}) const;
  /// A scene of these items of `geometry:`.
  [[nodiscard]] Scene load_geometry(const std::string& items) const;
  [[nodiscard]] std::string scene_error(const std::string& text) const;
  /// Of a scene whose geometry is this file.
  [[nodiscard]] std::string file_error(const std::string& name, const std::string& bytes) const;

  TemporaryFolder folder;
};

/// The message of the InputError that `action` throws, or "no error".
std::string input_error(const std::function<void()>& action);

/// All warnings, a line each.
std::string warnings_of(const Scene& scene);

double area_of(const Mesh& mesh);
/// The triangles of one of a scene's materials; none if it has no such material.
Mesh made_of(const Scene& scene, const std::string& material);
/// The heights at which a vertical line meets the mesh, lowest first.
std::vector<double> heights_at(const Mesh& mesh, double x, double y);

void expect_near(Vec3d found, Vec3d expected, double tolerance = 1e-9);

std::string obj_text(const Mesh& mesh);
/// `format` is as in the header.
std::string ply_bytes(const Mesh& mesh, const std::string& format);

}  // namespace rfsim::test
