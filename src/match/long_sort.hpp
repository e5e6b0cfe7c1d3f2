#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "graphmetry/core/progress.hpp"

namespace graphmetry {

/// A sort that can be cancelled: the entries of a large dense graph take many seconds.
template <class Less = std::less<>>
void long_sort(std::vector<double>& values, Monitor& monitor, Less less = {}) {
  constexpr Index kComparisonsPerPoll = 1 << 20;
  Index comparisons = 0;
  std::ranges::sort(values, [&](double a, double b) {
    if (++comparisons % kComparisonsPerPoll == 0) monitor.poll();
    return less(a, b);
  });
}

}  // namespace graphmetry
