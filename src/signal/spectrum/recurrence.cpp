#include "signal/spectrum/recurrence.hpp"

namespace graphmetry {
namespace {

/// Bytes in a row of a panel. Wider rows share each entry of the matrix among more signals, but
/// push the neighbouring rows out of the cache.
constexpr Index kRowBytes = 128;

/// A bank's outputs are updated once for this many terms.
constexpr Index kTermsAtOnce = 8;

constexpr std::size_t kMostQueued = 128;

/// Below this many entries a step is too short to share, so each thread takes panels of its own.
constexpr Index kSharedEntries = 200'000;

template <class T>
class PanelWork {
 public:
  PanelWork(const Recurrence& recurrence, const PanelColumns& columns,
            std::vector<PanelOf<T>>& store)
      : recurrence_(recurrence), columns_(columns), store_(store) {}

  /// `count` panels of work space, which the next columns will use again.
  std::span<PanelOf<T>> panels(Index count) {
    store_.resize(count);
    for (PanelOf<T>& panel : store_) panel.resize(recurrence_.matrix.size(), columns_.width);
    return store_;
  }

  /// Panel j takes the columns s J + j.
  void gather(const Eigen::Ref<const MatrixOf<T>>& from, std::span<PanelOf<T>> to) const {
    const Index count = std::ssize(to);
    for_each_row(from, count, [&](Index row, const T* values) {
      for (Index j = 0; j < count; ++j) {
        T* target = to[j][row];
        for (Index c = 0; c < columns_.count; ++c) target[c] = values[c * count + j];
        for (Index c = columns_.count; c < columns_.width; ++c) target[c] = 0;
      }
    });
  }

  void scatter(std::span<PanelOf<T>> from, MatrixOf<T>& to) {
    flush();
    const Index count = std::ssize(from);
    for_each_row(to, count, [&](Index row, T* values) {
      for (Index j = 0; j < count; ++j) {
        const T* source = from[j][row];
        for (Index c = 0; c < columns_.count; ++c) values[c * count + j] = source[c];
      }
    });
  }

  /// Queues `y = factor (2 L / lambda_max - I) x + c z + d y`. Steps run faster together.
  void step(double factor, const PanelOf<T>& x, double c, const PanelOf<T>& z, double d,
            PanelOf<T>& y) {
    queued_.push_back(
        {{2 * factor / recurrence_.lambda_max, -factor, c, d}, x.matrix(), z.matrix(), y.matrix()});
    if (queued_.size() == kMostQueued) flush();
  }

  void flush() {
    recurrence_.matrix.template run<T>(queued_, recurrence_.monitor);
    recurrence_.monitor.advance(columns_.count * std::ssize(queued_));
    queued_.clear();
  }

  /// Output j gets row j of the weights times the inputs.
  void mix(std::span<PanelOf<T>> outputs, const MatrixOf<T>& weights, std::span<PanelOf<T>> inputs,
           bool accumulate) {
    flush();
    std::vector<T*> targets;
    std::vector<T*> sources;
    for (PanelOf<T>& panel : outputs) targets.push_back(panel.data());
    for (PanelOf<T>& panel : inputs) sources.push_back(panel.data());
    const kernels::Mixture<T> mixture{targets, sources, weights.data(), accumulate};
    parallel_blocks(outputs[0].size(), kFlatBlock, recurrence_.monitor,
                    [&](Index begin, Index end) { kernels::mix(mixture, begin, end); });
  }

 private:
  template <class Signals, class Visit>
  void for_each_row(Signals& signals, Index count, const Visit& visit) const {
    constexpr Index kAhead = 16;
    const SparseOperator& matrix = recurrence_.matrix;
    const auto row_of = [&](Index row) {
      return signals.data() + matrix.node(row) * signals.outerStride() + columns_.first * count;
    };
    parallel_rows(matrix.size(), recurrence_.monitor, [&](Index row) {
      if (row + kAhead < matrix.size()) {
        __builtin_prefetch(row_of(row + kAhead));
        __builtin_prefetch(row_of(row + kAhead) + columns_.count * count - 1);
      }
      visit(row, row_of(row));
    });
  }

  const Recurrence& recurrence_;
  PanelColumns columns_;
  std::vector<PanelOf<T>>& store_;
  std::vector<StepOf<T>> queued_;
};

/// Calls `body(work, panel number)` for each panel of at most `widest` signals.
template <class T, class Body>
void for_each_panel(const Recurrence& recurrence, Index signals, Index widest, const Body& body) {
  const int workers = recurrence.matrix.entries() < kSharedEntries ? num_threads() : 1;
  std::vector<std::vector<PanelOf<T>>> stores(workers);
  parallel_for(count_blocks(signals, widest), workers, recurrence.monitor,
               [&](Index panel, int worker) {
                 PanelWork<T> work(recurrence, {panel, signals, widest}, stores[worker]);
                 body(work, panel);
               });
}

template <class T>
Index widest_panel(Index outputs) {
  // A bank holds many panels at once.
  return kRowBytes / static_cast<Index>(sizeof(T)) / (outputs > 1 ? 2 : 1);
}

}  // namespace

template <class T>
MatrixOf<T> Recurrence::analyze(const Matrix& series,
                                const Eigen::Ref<const MatrixOf<T>>& signals) const {
  const Index outputs = series.rows();
  if (outputs == 1) return synthesize<T>(series, signals);
  const Index terms = series.cols();
  monitor.begin("filtering", (terms - 1) * signals.cols());
  MatrixOf<T> result = large_matrix<T>(signals.rows(), signals.cols() * outputs);
  for_each_panel<T>(
      *this, signals.cols(), widest_panel<T>(outputs), [&](PanelWork<T>& work, Index) {
        const auto panels = work.panels(kTermsAtOnce + outputs);
        const auto sums = panels.last(outputs);
        const auto term = [&](Index k) -> PanelOf<T>& { return panels[k % kTermsAtOnce]; };
        work.gather(signals, panels.first(1));
        for (Index first = 0; first < terms; first += kTermsAtOnce) {
          const Index count = std::min(kTermsAtOnce, terms - first);
          for (Index k = std::max<Index>(first, 1); k < first + count; ++k) {
            if (k == 1) work.step(1, term(0), 0, term(0), 0, term(1));
            if (k > 1) work.step(2, term(k - 1), -1, term(k - 2), 0, term(k));
          }
          work.mix(sums, series.middleCols(first, count).cast<T>(), panels.first(count), first > 0);
        }
        work.scatter(sums, result);
      });
  return result;
}

// Clenshaw's recurrence b_k = 2 S b_(k+1) - b_(k+2) + z_k needs no running sum.
template <class T>
MatrixOf<T> Recurrence::synthesize(const Matrix& series,
                                   const Eigen::Ref<const MatrixOf<T>>& coefficients) const {
  const Index inputs = series.rows();
  const Index order = series.cols() - 1;
  const Index signals = coefficients.cols() / inputs;
  monitor.begin("filtering", order * signals);
  MatrixOf<T> result = large_matrix<T>(coefficients.rows(), signals);
  for_each_panel<T>(*this, signals, widest_panel<T>(inputs), [&](PanelWork<T>& work, Index) {
    const auto panels = work.panels(2 + inputs + (inputs > 1 ? kTermsAtOnce : 0));
    const auto given = panels.subspan(2, inputs);
    const auto mixed = panels.subspan(2 + inputs);
    work.gather(coefficients, given);
    work.mix(panels.subspan(order % 2, 1), series.col(order).transpose().cast<T>(), given, false);
    for (Index k = order - 1; k >= 0; --k) {
      const Index slot = k % kTermsAtOnce;
      if (inputs > 1 && (k == order - 1 || slot == kTermsAtOnce - 1)) {
        work.mix(mixed.first(slot + 1), series.middleCols(k - slot, slot + 1).transpose().cast<T>(),
                 given, false);
      }
      work.step(k > 0 ? 2 : 1, panels[1 - k % 2], inputs > 1 ? 1 : series(0, k),
                inputs > 1 ? mixed[slot] : given[0], k == order - 1 ? 0 : -1, panels[k % 2]);
    }
    work.scatter(panels.first(1), result);
  });
  return result;
}

// T_2k = 2 T_k^2 - T_0 and T_(2k-1) = 2 T_k T_(k-1) - T_1 give two moments for each step.
Vector Recurrence::moments(const ConstMatrixRef& signals, int steps, MomentState* state) const {
  // An interrupted call leaves the state empty.
  MomentState own = state != nullptr ? std::exchange(*state, {}) : MomentState();
  Matrix& parts = own.moments;
  const Index done = parts.cols() / 2;
  monitor.begin("estimating the spectrum", (steps - done) * signals.cols());
  parts.conservativeResize(count_blocks(signals.cols(), kernels::kPanelLanes), 2 * steps + 1);
  own.last_terms.resize(parts.rows());
  for_each_panel<double>(
      *this, signals.cols(), kernels::kPanelLanes, [&](PanelWork<double>& work, Index panel) {
        const auto terms = work.panels(2);
        const auto dot = [&](Index a, Index b) {
          const kernels::LaneValues sums = dot_by_signal(terms[a % 2], terms[b % 2], monitor);
          return std::accumulate(sums.begin(), sums.begin() + terms[0].width(), 0.0);
        };
        auto part = parts.row(panel);
        if (done > 0) {
          std::ranges::swap_ranges(terms, own.last_terms[panel]);
        } else {
          work.gather(signals, terms.first(1));
          part[0] = dot(0, 0);
        }
        for (Index k = done + 1; k <= steps; ++k) {
          work.step(k > 1 ? 2 : 1, terms[1 - k % 2], 0, terms[1 - k % 2], k > 1 ? -1 : 0,
                    terms[k % 2]);
          work.flush();
          part[2 * k - 1] = k > 1 ? 2 * dot(k, k - 1) - part[1] : dot(1, 0);
          part[2 * k] = 2 * dot(k, k) - part[0];
        }
        if (state != nullptr) std::ranges::swap_ranges(terms, own.last_terms[panel]);
      });
  Vector sums = parts.colwise().sum().transpose();
  if (state != nullptr) *state = std::move(own);
  return sums;
}

template Matrix Recurrence::analyze<double>(const Matrix&, const ConstMatrixRef&) const;
template FloatMatrix Recurrence::analyze<float>(const Matrix&, const ConstFloatMatrixRef&) const;
template Matrix Recurrence::synthesize<double>(const Matrix&, const ConstMatrixRef&) const;
template FloatMatrix Recurrence::synthesize<float>(const Matrix&, const ConstFloatMatrixRef&) const;

}  // namespace graphmetry
