#include "graphmetry/core/progress.hpp"

#include <utility>

#include "graphmetry/core/error.hpp"

namespace graphmetry {

Monitor::Monitor(Progress progress) : progress_(std::move(progress)) {}

void Monitor::begin(std::string stage, Index total) {
  stage_ = std::move(stage);
  total_ = total;
  done_ = 0;
  poll();
}

void Monitor::report() {
  operations_ = 0;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_) return;
  next_report_ = now + std::chrono::milliseconds(50);
  try {
    if (!progress_({stage_, done_.load(std::memory_order_relaxed), total_})) throw Cancelled();
  } catch (...) {
    reason_ = std::current_exception();
    stopped_.store(true, std::memory_order_release);
    throw;
  }
}

}  // namespace graphmetry
