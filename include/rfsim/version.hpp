#pragma once

namespace rfsim {

/// Such as `0.1.0`.
const char* version();

}  // namespace rfsim
