#include "app/launchers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "rfsim/job.hpp"

namespace rfsim {
namespace {

/// 0 if it is not set.
uint32_t launcher_number(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : static_cast<uint32_t>(std::strtoul(text, nullptr, 10));
}

}  // namespace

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

void claim_for_slurm_task(const std::filesystem::path& out) {
  // A batch script has SLURM_NTASKS too, and is one process.
  const auto tasks = launcher_number("SLURM_STEP_NUM_TASKS");
  if (tasks < 2) return;
  // Locks do not reach across the hosts of every cluster, and a short task may end before the next begins.
  const std::string any = ".rfsim-task-";
  const std::string of_step =
      fmt::format("{}{}.{}.", any, launcher_number("SLURM_JOB_ID"), launcher_number("SLURM_STEP_ID"));
  const std::string own = of_step + std::to_string(launcher_number("SLURM_PROCID"));
  std::error_code reported_later;
  std::filesystem::create_directories(out, reported_later);
  std::ofstream(out / own).close();
  for (const auto& entry : std::filesystem::directory_iterator(out, reported_later)) {
    const std::string name = entry.path().filename().string();
    if (name == own || !name.starts_with(any)) continue;
    if (name.starts_with(of_step)) {
      throw InputError(fmt::format(
          "srun started {0} tasks, and each would run the whole job into {1}; to share one job, use "
          "`mpirun -n {0} --bind-to none rfsim ...` in the allocation; for separate jobs, give each task its own --out",
          tasks, out.string()));
    }
    std::filesystem::remove(entry, reported_later);
  }
}

}  // namespace rfsim
