#include <cxxabi.h>

#include <cstdlib>
#include <typeinfo>

#include "base/text.hpp"
#include "sim/device/processor.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {
namespace {

/// These rays have little in common with a transmitter's.
constexpr const char* kFromReceivers = "DiscoverPass<receivers>";

std::string name_of_type(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                         std::free);
  return replace_all(name.get(), "rfsim::", "");
}

template <class... Passes>
const std::vector<std::string>& names_of_family(const std::variant<Passes...>* /*family*/) {
  static const std::vector<std::string> names = {name_of_type(typeid(Passes))...};
  return names;
}

}  // namespace

std::string_view pass_name(const MapPass& pass) {
  return names_of_family(&pass.kind)[pass.kind.index()];
}

std::string_view pass_name(const PathPass& pass) {
  const auto* discover = std::get_if<DiscoverPass>(&pass.kind);
  if (discover != nullptr && discover->from_receivers) return kFromReceivers;
  return names_of_family(&pass.kind)[pass.kind.index()];
}

std::vector<std::string> all_pass_names() {
  std::vector<std::string> names = names_of_family(static_cast<decltype(MapPass::kind)*>(nullptr));
  const std::vector<std::string>& of_paths = names_of_family(static_cast<decltype(PathPass::kind)*>(nullptr));
  names.insert(names.end(), of_paths.begin(), of_paths.end());
  names.emplace_back(kFromReceivers);
  return names;
}

}  // namespace rfsim
