#include "sim/device/ledger.hpp"

#include <algorithm>
#include <bit>

namespace rfsim {
namespace {

uint64_t size_class(const PassTally& tally) {
  return std::bit_width(tally.items / std::max<uint64_t>(tally.launches, 1)) / 2;
}

void add_tally(PassTally& sum, const PassTally& more) {
  sum.launches += more.launches;
  sum.items += more.items;
  sum.segments += more.segments;
  sum.steps += more.steps;
  sum.ms += more.ms;
  sum.registers = std::max(sum.registers, more.registers);
  sum.block = std::max(sum.block, more.block);
}

}  // namespace

void Ledger::book(const PassTally& tally) {
  const auto like = std::ranges::find_if(tallies, [&](const PassTally& other) {
    return other.pass == tally.pass && size_class(other) == size_class(tally);
  });
  if (like == tallies.end()) return tallies.push_back(tally);
  add_tally(*like, tally);
}

PassTally Ledger::total(const std::string& pass) const {
  PassTally sum{pass};
  for (const PassTally& tally : tallies) {
    if (pass.empty() || tally.pass == pass) add_tally(sum, tally);
  }
  return sum;
}

}  // namespace rfsim
