#pragma once
// The processes that mpirun started, as a team.

#include "rfsim/job.hpp"

namespace rfsim {

struct MpiCalls;

/// At most one in the life of a process. A process that ends without `finish` makes mpirun stop all the others,
/// which is how a failed rank ends the job.
class MpiTeam final : public Team {
 public:
  /// Loads the MPI module and starts MPI.
  explicit MpiTeam(const MpiPlace& place);

  [[nodiscard]] uint32_t rank() const override { return place_.rank; }
  [[nodiscard]] uint32_t size() const override { return place_.size; }
  void sum(uint64_t* numbers, size_t count) override;
  void finish();

 private:
  void check(const char* complaint) const;

  MpiPlace place_;
  const MpiCalls* calls_ = nullptr;
};

}  // namespace rfsim
