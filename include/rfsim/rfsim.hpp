#pragma once
// All of rfsim's C++ interface. See docs/cpp.md.

#include "job.hpp"
#include "scene_file.hpp"
#include "simulator.hpp"
