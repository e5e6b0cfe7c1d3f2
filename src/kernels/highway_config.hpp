#pragma once

// Include before any Highway header. The kernels keep vectors in arrays and size them at compile
// time, which scalable vectors do not allow; Arm machines use NEON.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// Machines without SIMD get plain scalars: in the emulated vectors of Debian 12's Highway, the
// smallest of lanes that are all infinite is finite.
#define HWY_BROKEN_EMU128 1
