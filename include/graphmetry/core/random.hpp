#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace graphmetry {

/// A bijection of 64-bit words in which every input bit affects every output bit.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

/// Order-dependent hash of a seed and further integers.
template <class... Keys>
[[nodiscard]] constexpr std::uint64_t hash_of(std::uint64_t seed, Keys... keys) {
  ((seed = scramble(scramble(seed + 0x9e3779b97f4a7c15ULL) + static_cast<std::uint64_t>(keys))),
   ...);
  return seed;
}

/// SplitMix64 (Steele, Lea and Flood). The distributions are written here because those of the
/// standard library differ between implementations, and a seed must mean the same everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  /// The stream of one task. It depends on the keys alone, not on the thread that runs the task.
  template <class... Keys>
  [[nodiscard]] Random stream(Keys... keys) const {
    return Random(hash_of(state_, keys...));
  }

  /// To go on with the same stream in another process.
  [[nodiscard]] std::uint64_t state() const { return state_; }
  [[nodiscard]] static Random with_state(std::uint64_t state) {
    Random random(0);
    random.state_ = state;
    return random;
  }

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15ULL); }

  /// Uniform on 0, ..., bound - 1, to within bound / 2^32.
  int below(int bound) {
    return static_cast<int>(((next() >> 32U) * static_cast<std::uint64_t>(bound)) >> 32U);
  }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

  double exponential() { return -std::log(uniform()); }

  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::span<int> values) {
    for (int i = 1; i < std::ssize(values); ++i) std::swap(values[i], values[below(i + 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace graphmetry
