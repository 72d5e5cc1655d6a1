#pragma once

namespace rfsim {

/// Such as `0.2.0`.
const char* version();

}  // namespace rfsim
