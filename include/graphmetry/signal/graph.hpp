#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

/// The most nodes for a result, or a step, that is a dense n x n matrix.
inline constexpr int kMaxDenseNodes = 16'000;

enum class Laplacian {
  combinatorial,  ///< D - W.
  normalized,     ///< I - D^(-1/2) W D^(-1/2), with a zero row for an isolated node.
  signed_,        ///< D - W with the degrees of |W|, which allows negative weights.
};

/// How the two directions of an edge become one weight.
enum class Symmetrize { none, average, max, min, sum };

/// What an edge that is listed more than once means.
enum class Repeats { error, sum, max };

struct GraphOptions {
  Laplacian laplacian = Laplacian::combinatorial;
  /// `max` and `min` go by magnitude, and a missing direction counts as 0.
  Symmetrize symmetrize = Symmetrize::none;
  /// A node's name, for messages; by default its number.
  std::function<std::string(int)> name_of{};
};

struct EdgeListOptions {
  /// If absent, the edges are undirected if each is listed once, or each alike in both directions.
  std::optional<bool> directed = false;
  /// In an undirected list, one weight given once in each direction is no repeat, unless summed.
  Repeats repeats = Repeats::error;
};

/// Connected components, whatever the direction of the edges.
struct Components {
  std::vector<int> labels;  ///< Of each node; numbered in the order of their first nodes.
  int count = 0;
};

/// Renumbers ids from 0 to below `bound` in place, so that there are no gaps, and returns the old
/// ids.
[[nodiscard]] std::vector<int> close_gaps(std::span<const std::span<int>> lists, int bound);

struct GraphCache;

/// A weighted graph that never changes; copies share it. It may be directed or signed: only asking
/// for a Laplacian that its weights do not have fails. What operations derive from it, such as the
/// renumbered Laplacian, is computed on first use and kept.
class Graph {
 public:
  /// Repeated entries add up, and zeros are no edges. Weights that are symmetric to within the
  /// rounding of single precision are made exactly so.
  /// @throws std::invalid_argument for a malformed matrix, no nodes, or a weight that is not
  /// finite.
  explicit Graph(SparseMatrix weights, GraphOptions options = {}, const Progress& progress = {});

  /// @throws std::invalid_argument also for a node out of range and for an unexplained repeat.
  [[nodiscard]] static Graph from_edges(int n_nodes, const EntriesView& edges,
                                        const EdgeListOptions& list = {}, GraphOptions options = {},
                                        const Progress& progress = {});

  /// For weights that are known to be symmetric and canonical, which is not checked.
  [[nodiscard]] static Graph from_symmetric(SparseMatrix weights, GraphOptions options = {});

  [[nodiscard]] int n_nodes() const { return weights().rows(); }
  /// An undirected edge counts once, and so does a loop.
  [[nodiscard]] Index n_edges() const;
  /// With sorted rows.
  [[nodiscard]] const SparseMatrix& weights() const;
  /// The row sums of |W|, loops included.
  [[nodiscard]] const Vector& degrees() const;
  [[nodiscard]] const GraphOptions& options() const;
  [[nodiscard]] bool is_directed() const;
  [[nodiscard]] bool is_signed() const;
  [[nodiscard]] const Components& components() const;

  /// The edges by source and then target. An undirected one has source <= target.
  [[nodiscard]] SparseEntries edges() const;

  /// The node's name in quotes, or else its number.
  [[nodiscard]] std::string describe(int node) const;

  /// @throws std::invalid_argument, naming an edge, unless the graph has the chosen Laplacian.
  void require_laplacian() const;

  /// @throws std::invalid_argument unless the graph is undirected and has no negative weight.
  void require_positive(std::string_view purpose) const;

  /// For the library's own use.
  [[nodiscard]] const GraphCache& cache() const;

 private:
  struct State;
  explicit Graph(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace graphmetry
