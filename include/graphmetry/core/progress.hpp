#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "graphmetry/core/types.hpp"

namespace graphmetry {

struct ProgressUpdate {
  std::string_view stage;  ///< What is being done; valid during the callback only.
  Index done = 0;
  Index total = 0;  ///< Units of work in this stage; 0 if unknown.
};

/// Called about 20 times a second, only on the thread that made the long call. Returning false
/// makes that call throw `Cancelled`; an exception from the callback comes out of it unchanged.
using Progress = std::function<bool(const ProgressUpdate&)>;

/// Carries progress from the threads of one call to its callback, and cancellation back.
class Monitor {
 public:
  explicit Monitor(Progress progress = {});

  /// Starts a stage. Only the thread that made the monitor may call this.
  void begin(std::string stage, Index total);

  void advance(Index units = 1) { done_.fetch_add(units, std::memory_order_relaxed); }

  /// A cancellation point, for any thread. Inner loops pass the rough number of operations since
  /// their last poll, so that the clock is read only now and then.
  void poll(Index operations = kOperationsPerClockRead) {
    if (stopped_.load(std::memory_order_acquire)) std::rethrow_exception(reason_);
    if (!progress_ || std::this_thread::get_id() != owner_) return;
    operations_ += operations;
    if (operations_ >= kOperationsPerClockRead) report();
  }

  /// For a call within this one, on any thread: it stops with this one, and reports nothing.
  [[nodiscard]] Progress for_inner_call() {
    return [this](const ProgressUpdate& /*update*/) {
      poll();
      return true;
    };
  }

 private:
  static constexpr Index kOperationsPerClockRead = 100'000;

  void report();

  // Read by all threads.
  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> stopped_ = false;
  std::exception_ptr reason_;
  // Written often, so kept off the cache line above.
  alignas(64) std::atomic<Index> done_ = 0;
  alignas(64) Index operations_ = 0;
  Index total_ = 0;
  std::chrono::steady_clock::time_point next_report_;
  std::string stage_;
};

}  // namespace graphmetry
