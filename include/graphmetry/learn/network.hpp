#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graphmetry/core/linalg.hpp"

// What networks on nodes and on whole graphs share. They compute in single precision.

namespace graphmetry {

/// With X the layer's input and A the weights, in the unit of the training graphs' edges.
enum class Layer {
  dense,  ///< X Theta, which ignores the edges.
  /// The sum of T_k(L - I) X Theta_k up to k = `order` (Defferrard, Bresson and Vandergheynst), for
  /// each graph's normalised Laplacian L, whose eigenvalues are at most 2.
  cheb,
  gcn,  ///< D^(-1/2) (I + A) D^(-1/2) X Theta, with D the degrees of I + A (Kipf and Welling).
  /// x_i U + m_i V, where m_i pools relu(x_i P + x_j Q + e_ij R + b) over the neighbours j. It
  /// alone takes directed graphs: e_ij then holds both directions.
  mpnn,
};

/// A sum is divided by its usual number of terms in training, which keeps it near 1.
enum class Pooling { sum, mean, max };

enum class Activation { relu, leaky_relu, tanh, identity };

enum class Level { nodes, graphs };

enum class Task {
  classification,  ///< By cross-entropy.
  regression,      ///< By the squared error, over each target's variance.
  separation,      ///< Outputs from which ridge regression finds the classes.
};

/// These defaults are for classifying nodes; `default_network_options` has all.
struct NetworkOptions {
  Layer layer = Layer::gcn;
  /// The layers' widths. For nodes one more such layer follows; for graphs the read-out and two
  /// dense layers.
  std::vector<int> hidden{32};
  int order = 2;
  Pooling aggregation = Pooling::sum;
  Pooling readout = Pooling::sum;
  Activation activation = Activation::relu;
  /// After each hidden layer, and of sparse features. By default it is 0.8 with those, whose many
  /// weights overfit at once, and otherwise 0.2. A trained network's options hold what was used.
  std::optional<double> dropout = {};
  double learning_rate = 0.01;
  bool anneal = false;  ///< Whether the rate falls to 0 along half a cosine.
  /// Of the first layer's weights. By default it is 0.1 over the number of targets, as a fixed
  /// prior would be, but at most 5e-4.
  std::optional<double> weight_decay = {};
  int max_epochs = 200;
  int batch_size = 32;  ///< Graphs in a step. All nodes of one graph go together.
  /// The share of the known targets that only serves to stop early, unless the targets name those.
  double validation_fraction = 0;
  int patience = 50;  ///< Epochs without a better validation loss, after which the best is kept.
  bool scale_features = true;  ///< See `InputScaling`.
  std::uint64_t random_state = 0;
};

[[nodiscard]] NetworkOptions default_network_options(Level level, Task task);

/// One for each node or graph: either labels or values.
struct Targets {
  std::vector<int> labels = {};      ///< From 0, or -1 if unknown.
  Matrix values = {};                ///< NaN if unknown.
  std::vector<int> validation = {};  ///< Known ones that only serve to stop early.
};

/// A feature becomes (x - centre) * scale. One that is mostly not 0 is standardised, and the others
/// are divided by the size of their non-zeros.
struct InputScaling {
  Vector centres;
  Vector scales;
  /// At least 32 features, of which a tenth at most are not 0, as words are. The absolute values of
  /// a row then add up to 1 on average.
  bool sparse = false;
  bool by_rows = false;       ///< Each row's do, as they do for classifying nodes by counts.
  bool from_degrees = false;  ///< No features were given.
  Vector edge_scales;  ///< Of the weights, and for `Layer::mpnn` then of each value of an edge.
  bool directed = false;
  double neighbors = 1;  ///< Of a node, on average.
  double nodes = 1;      ///< Of a graph, on average.
};

struct Network {
  NetworkOptions options;
  Level level = Level::nodes;
  Task task = Task::classification;
  int outputs = 0;
  InputScaling scaling;
  Vector target_centres;  ///< A regression predicts output * scale + centre.
  Vector target_scales;
  /// Layer by layer: the Thetas, or P, Q, U, R, b and V; and then the bias, as a row.
  std::vector<FloatMatrix> weights;
};

struct TrainedNetwork {
  Network network;
  std::vector<double> loss_history;        ///< Of each epoch, with dropout and without the decay.
  std::vector<double> validation_history;  ///< Empty without validation.
  int best_epoch = 0;                      ///< After so many the weights were taken.
};

}  // namespace graphmetry
