#pragma once

#include "match/problem.hpp"

namespace graphmetry {

/// Scores each node in each slot without knowing any other pair: the linear term, plus half the
/// inner product of their sorted rows in each view. For a binary graph that compares
/// degrees. Rows are summarised by O(log n) averages, finest at the two ends.
void signature_scores(const Problem& problem, Monitor& monitor, kernels::Square& out);

}  // namespace graphmetry
