#pragma once

// Include before any Highway header. The kernels keep vectors in arrays and size them at compile
// time, which scalable vectors do not allow; Arm machines use NEON.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
