#include "app/mpi.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "app/environment.hpp"
#include "app/mpi/module.hpp"
#include "base/module.hpp"

namespace rfsim {

std::optional<MpiPlace> mpi_place() {
  const auto place_in = [](const char* rank, const char* size, const char* local_rank, const char* local_size) {
    return MpiPlace{launcher_number(rank), launcher_number(size), launcher_number(local_rank),
                    std::max(1U, launcher_number(local_size))};
  };
  const MpiPlace open_mpi = place_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
                                     "OMPI_COMM_WORLD_LOCAL_SIZE");
  if (open_mpi.size > 0) return open_mpi;
  // Hydra, the launcher of MPICH and Intel MPI. srun may set the first two as well, for tasks that are separate jobs.
  const MpiPlace hydra = place_in("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS");
  const bool is_slurm_task = launcher_number("SLURM_STEP_NUM_TASKS") > 0 && launcher_number("MPI_LOCALNRANKS") == 0;
  return hydra.size > 1 && !is_slurm_task ? std::optional(hydra) : std::nullopt;
}

MpiTeam::MpiTeam(const MpiPlace& place) : place_(place) {
  const std::filesystem::path file = find_module("rfsim_mpi.so");
  if (file.empty()) {
    throw std::runtime_error("started by mpirun, but built without MPI; install libopenmpi-dev and build again");
  }
  // Global, because Open MPI loads plug-ins that need its symbols.
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "rfsim_mpi_calls_v1") : nullptr;
  if (entry == nullptr) throw std::runtime_error(fmt::format("the MPI module cannot be loaded: {}", dlerror()));
  calls_ = reinterpret_cast<decltype(&rfsim_mpi_calls_v1)>(entry)();
  int rank = 0, size = 0;
  check(calls_->start(&rank, &size));
  if (static_cast<uint32_t>(rank) != place.rank || static_cast<uint32_t>(size) != place.size) {
    throw std::runtime_error(
        fmt::format("the launcher of these {} ranks does not belong to the MPI library that rfsim was built with, so "
                    "each would run the whole "
                    "job; use that library's mpirun, or build with -DMPI_C_COMPILER set to this one's mpicc",
                    place.size));
  }
}

void MpiTeam::sum(uint64_t* numbers, size_t count) {
  check(calls_->sum(numbers, count));
}

void MpiTeam::finish() {
  check(calls_->finish());
}

void MpiTeam::check(const char* complaint) const {
  if (complaint != nullptr) throw std::runtime_error(fmt::format("MPI failed on rank {}: {}", place_.rank, complaint));
}

}  // namespace rfsim
