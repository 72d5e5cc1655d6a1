#include "rfsim/version.hpp"

namespace rfsim {

const char* version() {
  return RFSIM_VERSION;
}

}  // namespace rfsim
