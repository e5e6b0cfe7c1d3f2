#pragma once

#include "learn/network/batch.hpp"

namespace graphmetry {

/// A row for each of the data's graphs or nodes: probabilities, values or learned features.
/// @throws std::invalid_argument if one overflows.
[[nodiscard]] Matrix predict(const Network& network, const NodeData& data, Monitor& monitor);

}  // namespace graphmetry
