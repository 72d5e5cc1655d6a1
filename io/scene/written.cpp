#include "io/scene/written.hpp"

#include <algorithm>

#include "io/scene/migrate.hpp"
#include "io/sections/devices.hpp"
#include "io/sources/objects_section.hpp"

namespace rfsim {
namespace {

/// Changes one section of devices, which it copies at most once.
class DeviceSectionEditor {
 public:
  DeviceSectionEditor(std::string key, std::shared_ptr<const DeviceSection>& section)
      : key_(std::move(key)), section_(section) {}

  /// Takes the section out of `root`, if it stands there.
  void take_from(Node& root) {
    Node* written = root.find(key_);
    if (written == nullptr) return;
    section_ = own_ = std::make_shared<DeviceSection>(std::move(*written));
    root.children().remove_if([&](const Node& entry) { return &entry == written; });
  }

  /// False for an override that does not lead into the section.
  bool apply(Override& change) {
    if (change.key[0].text != key_) return false;
    if (change.key.size() == 1) section_ = own_ = nullptr;
    if (!section_) return false;
    if (!own_) section_ = own_ = std::make_shared<DeviceSection>(*section_);
    own_->apply(std::make_shared<Override>(std::move(change)));
    return true;
  }

  void keep_rows() {
    if (own_) own_->keep_rows();
  }

 private:
  std::string key_;
  std::shared_ptr<const DeviceSection>& section_;
  std::shared_ptr<DeviceSection> own_;
};

}  // namespace

void DeviceSection::apply(const std::shared_ptr<const Override>& change) {
  const KeyStep& step = change->key[1];
  const bool is_table = is_device_table(written_);
  if (!is_table || (step.form == KeyStep::Form::bare && std::ranges::count(device_table_keys(), step.text) > 0)) {
    change->apply(written_, 1);
    rows_ = {};
    warnings_ = {};
    return;
  }
  keep_rows();
  change->apply(rows_, 1);
  row_changes_.push_back(change);
}

void DeviceSection::keep_rows() {
  if (rows_.is_list() || !is_device_table(written_)) return;
  rows_ = device_table_rows(written_, warnings_);
  for (const auto& change : row_changes_) change->apply(rows_, 1);
}

void WrittenScene::apply(std::vector<Override> changes) {
  DeviceSectionEditor of_transmitters("transmitters", transmitters), of_receivers("receivers", receivers);
  const auto take_devices = [&] {
    hoist_motion(root);
    of_transmitters.take_from(root);
    of_receivers.take_from(root);
  };
  take_devices();
  for (Override& change : changes) {
    if (of_transmitters.apply(change) || of_receivers.apply(change)) continue;
    change.apply(root);
    take_devices();
  }
  migrate(root, warnings);
  // Transmitters are read after every change, and their file may be gone by then.
  of_transmitters.keep_rows();
  if (receivers && receivers->has_changed_rows()) of_receivers.keep_rows();
}

}  // namespace rfsim
