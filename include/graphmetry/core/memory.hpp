#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace graphmetry {

/// Asks the system to back a large new array with large pages. Touching small pages for the first
/// time can take longer than the computation that fills them.
void prefer_large_pages(void* data, std::size_t bytes);

/// Aligns to a cache line, and leaves numbers uninitialised unless a value is given.
template <class T>
struct BufferAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* data = ::operator new(count * sizeof(T), kAlignment);
    prefer_large_pages(data, count * sizeof(T));
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, kAlignment); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// A vector for large arrays. `Buffer<double>(n)` and `resize(n)` do not write zeros.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace graphmetry
