#pragma once

#include "graphmetry/learn/features.hpp"
#include "learn/network/batch.hpp"

namespace graphmetry {

/// Sets the centres, the scales and whether the features are sparse.
void fit_feature_scaling(const Features& features, const NetworkOptions& options,
                         InputScaling& scaling, Monitor& monitor);

[[nodiscard]] FeatureRows scaled_features(const Features& features, const InputScaling& scaling,
                                          Monitor& monitor);

}  // namespace graphmetry
