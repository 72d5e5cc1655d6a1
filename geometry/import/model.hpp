#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "geometry/import/mesh_tools.hpp"
#include "rfsim/material_kinds.hpp"

namespace rfsim {

enum class PlanElement { wall, door, window };

/// Triangles that a file gives one material.
struct Part {
  std::string material;  ///< As the file spells it; may be empty.
  std::string object;    ///< The name of the object or layer, if the file has those.
  /// What a file for radio simulation says about the material.
  std::string itu_name{};
  std::optional<double> thickness_m{}, permittivity{}, conductivity{}, scattering{}, cross_polarization{};
  ScatteringLobe lobe = ScatteringLobe::lambertian;
  std::optional<int> lobe_exponent{}, back_exponent{};
  std::optional<double> forward_share{};
  MaterialRole role = MaterialRole::object;
  std::optional<double> loss_db{};
  /// What a floor plan says about a wall.
  std::optional<PlanElement> in_plan{};
  std::optional<double> drawn_thickness_m{};
  std::string owner{};  ///< If set, the object whose material this is alone.
  std::vector<Part> layers{};
};

/// What one geometry source holds. The mesh's material indices select from `parts`.
struct Model {
  Mesh mesh;
  std::vector<Part> parts;
  std::optional<UpAxis> up;      ///< If the format says.
  std::optional<double> unit_m;  ///< Likewise, where the vertices are not yet in metres.
  Warnings warnings;

  /// Makes all parts those of buildings, but for any that are ground.
  void mark_as_town();
  /// The index of the part with these names, which is added if it is new.
  uint32_t part_named(const std::string& material, const std::string& object = "");
  /// Adds a flat face of any shape, given by indices of vertices. Throws InputError past the limits on size.
  void add_face(const std::vector<uint32_t>& corners, uint32_t part, const Location& where);
  /// Puts each triangle that is in no object yet into the one that its part names, or else into one called `rest`.
  void name_objects(const std::string& rest);
  /// Gives each object parts of its own. Their owner is its name in lower case, with its number if others have it too.
  void part_by_object();

 private:
  std::map<std::pair<std::string, std::string>, uint32_t> part_by_names_;
};

}  // namespace rfsim
