#include "graphmetry/core/memory.hpp"

#include <sys/mman.h>

#include <memory>

namespace graphmetry {

void prefer_large_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLargePage = std::size_t{2} << 20U;
  if (std::align(kLargePage, kLargePage, data, bytes) != nullptr) {
    madvise(data, bytes - bytes % kLargePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace graphmetry
