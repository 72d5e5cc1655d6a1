#include "io/sources/objects_section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/sections/route.hpp"
#include "io/sources/geometry_file.hpp"
#include "io/sources/shapes.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

const Nodes& object_entries(const Node& root) {
  static const Nodes none;
  return root.has("objects") ? root.at("objects").entries() : none;
}

/// Checks an object's keys, and returns it with those of its shape alone.
Node shape_keys_of(const Node& entry) {
  const std::vector<std::string> of_motion{"position", "offset", "rotation", "pitch", "roll",
                                           "velocity", "route",  "removed",  "rcs"};
  std::vector<std::string> keys{"file", "box", "vertices", "triangles", "material", "materials", "up", "scale"};
  keys.insert(keys.end(), of_motion.begin(), of_motion.end());
  entry.allow(keys);
  if (std::ranges::count_if(std::array{"file", "box", "vertices"}, [&](const char* key) { return entry.has(key); }) > 1)
    entry.fail("give only one of file, box and vertices");
  if (entry.has("vertices") != entry.has("triangles")) entry.fail("vertices and triangles go together");
  for (const char* key : {"materials", "up", "scale"}) {
    if (entry.has(key) && !entry.has("file")) entry.at(key).fail("only an object with a file takes this");
  }
  Node shape = entry;
  for (const std::string& key : of_motion) shape.erase(key);
  if (Node* file = shape.find("file")) file->set_text(file->file().string());
  return shape;
}

Model read_triangle_arrays(const Node& shape) {
  Model model;
  const uint32_t part = model.part_named("");
  for (const Node& vertex : shape.at("vertices").items())
    model.mesh.vertices.push_back(read_vector(vertex, ranges::kCoordinate));
  if (model.mesh.vertices.size() < 3) shape.at("vertices").fail("there must be at least three");
  for (const Node& face : shape.at("triangles").items()) {
    if (face.items().size() != 3) face.fail("each is the indices of three vertices, from 0");
    std::vector<uint32_t> corners;
    for (const Node& corner : face.items())
      corners.push_back(static_cast<uint32_t>(corner.count(0, model.mesh.vertices.size() - 1)));
    model.add_face(corners, part, face.where());
  }
  if (model.mesh.triangles.empty()) shape.at("triangles").fail("there must be at least one");
  return model;
}

/// Null for an object of the geometry.
std::shared_ptr<const Model> read_object_model(Node shape, const SceneGeometry& geometry) {
  if (shape.has("box")) return std::make_shared<Model>(read_box(shape.at("box")));
  if (shape.has("vertices")) return std::make_shared<Model>(read_triangle_arrays(shape));
  if (!shape.has("file")) return nullptr;
  Landscape land = geometry.land;
  return std::make_shared<Model>(open_mesh({shape, shape.at("file").file(), false})->place(land).model);
}

const std::vector<std::string> kSensingTargets{"human", "car", "agv", "small_uav", "large_uav"};

CrossSection read_cross_section(const Node& node) {
  const std::string& text = node.text();
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) == 0)
    return {.dbsm = node.number(ranges::kCrossSection)};
  return {static_cast<SensingTarget>(1 + node.choice(kSensingTargets))};
}

/// It keeps its role, so that a facade stays one.
uint32_t repainted(const Node& written, ObjectShapes& shapes) {
  const Mesh& mesh = *shapes.geometry->mesh;
  const std::vector<uint32_t> named = objects_named(mesh, written.key());
  const auto first = std::ranges::find_first_of(mesh.objects, named);
  Model stand_in;
  stand_in.mesh.materials = {stand_in.part_named("")};
  if (first != mesh.objects.end())
    stand_in.parts.front().role = shapes.palette.used()[mesh.materials[first - mesh.objects.begin()]].role;
  shapes.palette.paint(stand_in, written, shapes.warnings);
  return stand_in.mesh.materials.front();
}

void add_shape(Node written, const ObjectShapes* previous, ObjectShapes& shapes) {
  const ObjectShapes::Shape* known = previous == nullptr ? nullptr : previous->named(written.key());
  if (known != nullptr && !says_the_same(known->written, written)) known = nullptr;
  ObjectShapes::Shape shape{std::move(written)};
  shape.model = known != nullptr ? known->model : read_object_model(shape.written, *shapes.geometry);
  if (shape.model) {
    Model model = *shape.model;
    shapes.warnings.append(model.warnings);
    shapes.palette.paint(model, shape.written, shapes.warnings);
    // The same pointer spares the simulator its preparing.
    const bool is_same = known != nullptr && known->mesh->materials == model.mesh.materials;
    shape.mesh = is_same ? known->mesh : std::make_shared<Mesh>(std::move(model.mesh));
  } else if (shape.written.has("material")) {
    shape.material = repainted(shape.written, shapes);
  }
  shapes.shapes.push_back(std::move(shape));
}

}  // namespace

const ObjectShapes::Shape* ObjectShapes::named(const std::string& name) const {
  const auto found = std::ranges::find_if(shapes, [&](const Shape& shape) { return shape.written.key() == name; });
  return found == shapes.end() ? nullptr : &*found;
}

std::shared_ptr<const ObjectShapes> read_object_shapes(const Node& root,
                                                       const std::shared_ptr<const SceneGeometry>& geometry,
                                                       std::shared_ptr<const ObjectShapes> previous) {
  const Nodes& entries = object_entries(root);
  if (entries.size() > limits::kObjects)
    root.at("objects").fail(fmt::format("there are more than the limit of {}", limits::kObjects));
  const Node definitions = root.has("materials") ? root.at("materials") : Node();
  Nodes written(entries.size());
  std::ranges::transform(entries, written.begin(), shape_keys_of);
  const auto is_same = [](const Node& now, const ObjectShapes::Shape& before) {
    return now.key() == before.written.key() && says_the_same(now, before.written);
  };
  if (previous && previous->geometry == geometry && previous->palette.agrees_with(definitions) &&
      std::ranges::equal(written, previous->shapes, is_same))
    return previous;

  const auto shapes = std::make_shared<ObjectShapes>(ObjectShapes{geometry, geometry->palette});
  shapes->palette.redefine(definitions);
  for (Node& shape : written) add_shape(std::move(shape), previous.get(), *shapes);
  return shapes;
}

std::vector<SceneObject> read_objects(const Node& root, const ObjectShapes& shapes, Landscape& land) {
  std::vector<SceneObject> objects;
  const Mesh& mesh = *shapes.geometry->mesh;
  for (const Node& entry : object_entries(root)) {
    const ObjectShapes::Shape& shape = shapes.shapes[objects.size()];
    if (!shape.mesh && objects_named(mesh, entry.key()).empty()) {
      entry.fail("this has no file, box or vertices, and the geometry has no object of this name; it has " +
                 names_and_suggestion(entry.key(), mesh.object_names));
    }
    SceneObject& object = objects.emplace_back(SceneObject{entry.key(), shape.mesh, shape.material});
    object.where = entry.where();
    object.route = route_of(entry, land, 0);
    if (const Node* position = entry.find("position")) object.position = land.position(*position);
    if (const Node* offset = entry.find("offset")) object.offset = read_vector(*offset, ranges::kCoordinate);
    if (const Node* velocity = entry.find("velocity")) object.velocity = read_vector(*velocity, ranges::kSpeed);
    entry.read("rotation", object.rotation_deg, ranges::kAngle);
    entry.read("pitch", object.pitch_deg, ranges::kAngle);
    entry.read("roll", object.roll_deg, ranges::kAngle);
    entry.read("removed", object.removed);
    if (const Node* rcs = entry.find("rcs")) object.rcs = read_cross_section(*rcs);
  }
  return objects;
}

void hoist_motion(Node& root) {
  std::vector<std::pair<Node, Node>> hoisted;  // A name, and a key of motion.
  Node* geometry = root.find("geometry");
  if (geometry == nullptr || !geometry->is_list()) return;
  size_t index = 0;
  for (Node& item : geometry->children()) {
    for (const char* key : {"velocity", "route", "rcs"}) {
      if (!item.has(key) || !(item.has("file") || item.has("box"))) continue;
      if (!item.has("name")) item.set("name", fmt::format("item{}", index));
      hoisted.emplace_back(item.at("name"), item.at(key));
      item.erase(key);
    }
    ++index;
  }
  for (const auto& [name, motion] : hoisted) {
    if (!root.has("objects")) root.set("objects", Node::mapping());
    Node& objects = *root.find("objects");
    if (std::ranges::count(objects.entries(), name.text(), &Node::key) == 0) objects.set(name.text(), Node::mapping());
    Node& object = *objects.find(name.text());
    if (std::ranges::count(object.entries(), motion.key(), &Node::key) > 0 && motion.where().line > 0 &&
        object.at(motion.key()).where().line > 0)
      motion.fail("it is also given under 'objects:'; leave out one of the two");
    object.set(motion.key(), motion);
  }
}

Node objects_node(const std::vector<SceneObject>& objects, const ObjectShapes* shapes) {
  Node all = Node::mapping();
  for (const SceneObject& object : objects) {
    const ObjectShapes::Shape* shape = shapes == nullptr ? nullptr : shapes->named(object.name);
    Node node = shape != nullptr && shape->written.is_mapping() ? shape->written : Node::mapping();
    if (!object.route.points.empty()) {
      node.set("route", route_node(object.route));
    } else {
      if (object.position) node.set("position", vector_node(*object.position));
      if (object.velocity != Vec3d{}) node.set("velocity", vector_node(object.velocity));
    }
    if (object.offset != Vec3d{}) node.set("offset", vector_node(object.offset));
    for (const auto& [key, degrees] :
         {std::pair("rotation", object.rotation_deg), {"pitch", object.pitch_deg}, {"roll", object.roll_deg}}) {
      if (degrees != 0) node.set(key, std::fmod(degrees, 360));
    }
    if (object.removed) node.set("removed", true);
    if (object.rcs && object.rcs->target == SensingTarget::constant) {
      node.set("rcs", object.rcs->dbsm);
    } else if (object.rcs) {
      node.set("rcs", kSensingTargets[static_cast<size_t>(object.rcs->target) - 1]);
    }
    all.append(object.name, std::move(node));
  }
  return all;
}

}  // namespace rfsim
