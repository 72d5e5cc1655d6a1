# Release 0.1 documented headers such as sim/simulator.hpp. Each of them, and each of the interface's headers that they
# included, is installed as a name for the whole interface.
foreach(name
    app/backends app/calibration/parameters app/job app/mpi base/error geometry/kernel/vec geometry/mesh
    geometry/prepared geometry/terrain io/output/comparison io/output/outcome io/output/version io/scene_file sim/antenna
    sim/backend sim/kernel/interaction sim/map_grid sim/material sim/network sim/path_results sim/results sim/scene
    sim/settings sim/simulator sim/team)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/0.1/${name}.hpp CONTENT [[
#pragma once
// For programs written for release 0.1. New ones include <rfsim/rfsim.hpp>.

#include <cstring>
#include <rfsim/rfsim.hpp>

namespace rfsim {
using PreparedGeometry = TracedGeometry;
}
]])
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/0.1 DESTINATION include/rfsim)
