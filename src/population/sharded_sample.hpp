#pragma once

#include "graphmetry/population/shards.hpp"
#include "population/aligned_sample.hpp"

namespace graphmetry {

/// A sample that hands each step to the shards.
[[nodiscard]] std::unique_ptr<AlignedSample> sharded_sample(Shards& shards,
                                                            std::vector<double> weights,
                                                            const MatchOptions& options,
                                                            Monitor& monitor);

}  // namespace graphmetry
