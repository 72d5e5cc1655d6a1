#ifdef __x86_64__
#define RFSIM_WAVE avx512
#define RFSIM_LANES 16
#include "sim/cpu/wave/bounce.hpp"
#endif
