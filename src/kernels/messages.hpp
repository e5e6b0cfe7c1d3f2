#pragma once

#include "graphmetry/core/types.hpp"

namespace graphmetry::kernels {

/// Node i gets relu(own_i + other_j + features_e * edge_weights + bias) along each link e from j.
/// Messages are never stored. All matrices but the features have `width` columns.
struct Messages {
  const int* starts;
  const int* sources;
  const float* features;
  Index edge_dim;
  const float* own;
  const float* other;
  const float* edge_weights;
  const float* bias;
  Index width;
  bool largest;  ///< Whether a node keeps the largest message, or their sum...
  float factor;  ///< ...times this, where 0 stands for the mean.
};

struct MessageGradients {
  float* own;
  float* other;  ///< This and the next two are added to.
  float* edge_weights;
  float* bias;
};

/// For the nodes `begin` to `end - 1`. One without links gets 0.
void pool_messages(const Messages& messages, Index begin, Index end, float* pooled);

/// For all nodes and the columns `begin` to `end - 1`, so that threads never write to one place.
void unpool_messages(const Messages& messages, Index nodes, Index begin, Index end,
                     const float* pooled, const float* gradient, MessageGradients out);

}  // namespace graphmetry::kernels
