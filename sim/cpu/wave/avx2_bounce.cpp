#ifdef __x86_64__
#define RFSIM_WAVE avx2
#define RFSIM_LANES 8
#include "sim/cpu/wave/bounce.hpp"
#endif
