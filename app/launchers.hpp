#pragma once
// What mpirun and srun leave in the environment.

#include <filesystem>

namespace rfsim {

/// The tasks that Slurm's srun starts know nothing of each other, and would each run the whole job. Throws InputError
/// if another task of this step has used the same output folder. Tasks with folders of their own are separate jobs.
void claim_for_slurm_task(const std::filesystem::path& out);

}  // namespace rfsim
