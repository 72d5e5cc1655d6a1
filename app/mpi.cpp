#include "app/mpi.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

#include "app/mpi/module.hpp"
#include "base/module.hpp"

namespace rfsim {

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
