#pragma once

#include <atomic>
#include <memory>

namespace graphmetry {

/// A value that is computed on first use. No lock is held meanwhile, since the computation may call
/// back into Python or be cancelled; threads that race compute it twice, and the first one counts.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Make>
  [[nodiscard]] const T& get(const Make& make) const {
    const T* known = value_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    std::unique_ptr<const T> made(new T(make()));
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace graphmetry
