#include "io/scene/changes_in_code.hpp"

#include <algorithm>

#include "io/scene/source.hpp"
#include "io/sections/devices.hpp"
#include "io/sections/settings.hpp"

namespace rfsim {
namespace {

using KeySteps = std::vector<KeyStep>;

Node all_but_devices(const Scene& scene) {
  Node root, materials = Node::mapping();
  if (scene.origin) root.set("origin", origin_node(*scene.origin));
  for (const Material& material : scene.materials) materials.append(material.name, material_node(material, scene));
  root.set("materials", std::move(materials));
  if (scene.measurements) {
    Node measurements = Node::mapping();
    if (scene.measurements->floor_dbm) measurements.set("floor", *scene.measurements->floor_dbm);
    root.set("measurements", measurements);
  }
  root.set("objects", objects_node(scene.objects, nullptr));
  write_settings(scene, root);
  return root;
}

/// Whether one key there would change what the others default to, or is not enough alone.
bool changes_as_a_whole(const KeySteps& key) {
  return key[0].text == "map" || key[0].text == "origin" || (key[0].text == "materials" && key.size() == 2);
}

class ChangeFinder {
 public:
  std::vector<Override> take() { return std::move(changes_); }

  void add(KeySteps key, std::optional<Node> value) { changes_.push_back({std::move(key), std::move(value), file_}); }

  void compare(const Node& before, const Node& now, const KeySteps& key) {
    const auto below = [&](const Node& entry) {
      KeySteps longer = key;
      longer.push_back({entry.key()});
      return longer;
    };
    for (const Node& entry : before.entries()) {
      if (!now.has(entry.key())) add(below(entry), std::nullopt);
    }
    for (const Node& entry : now.entries()) {
      const Node* old = before.find(entry.key());
      if (old != nullptr && says_the_same(*old, entry)) continue;
      if (old != nullptr && entry.is_mapping() && !changes_as_a_whole(below(entry))) {
        compare(*old, entry, below(entry));
      } else {
        add(below(entry), entry);
      }
    }
  }

  void compare(const std::vector<Transmitter>& before, const std::vector<Transmitter>& now) {
    if (before.size() != now.size()) {
      Node list = Node::list();
      for (const Transmitter& transmitter : now) list.children().push_back(transmitter_node(transmitter));
      return add({{"transmitters"}}, std::move(list));
    }
    for (size_t i = 0; i < now.size(); ++i) {
      compare(transmitter_node(before[i]), transmitter_node(now[i]),
              {{"transmitters"}, {std::to_string(i), KeyStep::Form::index}});
    }
  }

 private:
  std::shared_ptr<const NodeFile> file_ = std::make_shared<NodeFile>();
  std::vector<Override> changes_;
};

}  // namespace

std::vector<Override> changes_in_code(const Scene& read, const Scene& scene) {
  const SceneSource& source = *scene.source;
  const auto has_other_shape = [&](const SceneObject& object) {
    const ObjectShapes::Shape* shape = source.objects->named(object.name);
    return shape == nullptr ? object.mesh || object.material
                            : object.mesh != shape->mesh || object.material != shape->material;
  };
  if (scene.mesh != read.mesh || std::ranges::any_of(scene.objects, has_other_shape) || scene.terrain != read.terrain ||
      scene.vegetation.mesh != read.vegetation.mesh || scene.land_cover != read.land_cover ||
      scene.ground_cover != read.ground_cover || scene.population != read.population)
    throw InputError("the geometry of this scene was replaced in code, so overrides cannot change the scene");
  ChangeFinder finder;
  // As it was read, it has no receivers to tell whether it is indoors.
  Scene before = read;
  const std::vector<Receiver>& receivers = scene.receivers;
  for (size_t i = 0; i < receivers.size() && !read.indoor; i += receivers.size() / 64 + 1)
    before.receivers.push_back(receivers[i]);
  finder.compare(all_but_devices(with_defaults(std::move(before))), all_but_devices(with_defaults(scene)), {});
  finder.compare(read.transmitters, scene.transmitters);
  if (const auto& drop = scene.random_receivers) {
    if (!read.random_receivers || !says_the_same(random_drop_node(*read.random_receivers), random_drop_node(*drop)))
      finder.add({{"receivers"}}, random_drop_node(*drop));
  } else if (read.random_receivers || checksum_of_receivers(scene.receivers) != source.receivers_checksum) {
    finder.add({{"receivers"}}, receiver_list_node(scene.receivers));
  }
  return finder.take();
}

}  // namespace rfsim
