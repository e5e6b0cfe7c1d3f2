#include "learn/network/training.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "learn/network/stack.hpp"

namespace graphmetry {
namespace {

constexpr double kSparseDropout = 0.8;
constexpr double kDenseDropout = 0.2;
constexpr double kPrior = 0.1;
constexpr double kMostDecay = 5e-4;
constexpr double kAdamEpsilon = 1e-8;
constexpr Index kAdamWork = 25;
/// A batch is cut into parts for the threads. Their number depends on its size alone.
constexpr Index kMostParts = 8;
constexpr Index kPartWork = 400'000;
constexpr Index kPartNodes = 64;

/// What a part of a batch works with.
struct Worker {
  explicit Worker(const Network& network) : stack(network), gradients(stack.layout().size(), 0) {}

  Stack stack;
  Buffer<float> gradients;
  Scratch by_outputs;
};

class Trainer {
 public:
  Trainer(Network network, const Loss& loss, Index steps_per_epoch, Monitor& monitor)
      : result_{std::move(network), {}, {}},
        loss_(loss),
        monitor_(monitor),
        all_steps_(steps_per_epoch * options().max_epochs) {
    NetworkOptions& used = result_.network.options;
    used.dropout =
        used.dropout.value_or(result_.network.scaling.sparse ? kSparseDropout : kDenseDropout);
    decay_ = used.weight_decay.value_or(
        std::min(kMostDecay, kPrior / static_cast<double>(loss.training().size())));
    used.weight_decay = decay_;
    workers_.emplace_back(result_.network);
    const Stack& stack = workers_[0].stack;
    weights_ = result_.network.weights.empty() ? stack.initial_parameters(options().random_state)
                                               : stack.packed(result_.network.weights);
    means_.assign(weights_.size(), 0);
    squares_ = means_;
  }

  [[nodiscard]] const NetworkOptions& options() const { return result_.network.options; }
  [[nodiscard]] Index parameters() const { return std::ssize(weights_); }

  /// `learn(part)` passes that part to `add_gradient`.
  /// @returns the sum of the losses.
  double step(Index parts, const std::function<double(Index)>& learn) {
    while (std::ssize(workers_) < parts) workers_.emplace_back(result_.network);
    std::vector<double> losses(parts);
    parallel_for(parts, monitor_, [&](Index part) { losses[part] = learn(part); });
    update(parts);
    return std::reduce(losses.begin(), losses.end());
  }

  /// Of a part of a step on so many targets. @returns the sum of its losses.
  double add_gradient(Index part, const Batch& batch, Index targets) {
    Worker& worker = workers_[part];
    const Pass pass{batch, weights_.data(), worker.gradients.data(), monitor_};
    const Rows outputs = worker.stack.forward(pass, hash_of(options().random_state, steps_, part));
    const Rows gradient = worker.by_outputs.shaped(outputs.rows, outputs.width);
    const double sum =
        loss_.evaluate(batch, outputs, 1 / static_cast<float>(targets), gradient, monitor_);
    worker.stack.backward(pass, gradient);
    return sum;
  }

  /// `run_epoch` takes the steps of one and returns the sum of their losses.
  TrainedNetwork run(const std::vector<Batch>& validation,
                     const std::function<double()>& run_epoch) {
    const SerialBlas serial;
    monitor_.begin("training", options().max_epochs);
    Buffer<float> best;
    double least = std::numeric_limits<double>::infinity();
    for (int epoch = 1; epoch <= options().max_epochs; ++epoch) {
      result_.loss_history.push_back(run_epoch() / static_cast<double>(loss_.training().size()));
      require(std::isfinite(result_.loss_history.back()), "the loss overflowed in epoch ", epoch,
              "; lower learning_rate, or let the features be scaled");
      monitor_.advance();
      if (validation.empty()) {
        result_.best_epoch = epoch;
      } else if (result_.validation_history.emplace_back(validate(validation)) < least) {
        least = result_.validation_history.back();
        best = weights_;
        result_.best_epoch = epoch;
      } else if (epoch - result_.best_epoch >= options().patience) {
        break;
      }
    }
    result_.network.weights = workers_[0].stack.unpacked(best.empty() ? weights_ : best);
    return std::move(result_);
  }

 private:
  void update(Index parts) {
    const auto done = static_cast<double>(steps_++);
    const double share =
        options().anneal
            ? (1 + std::cos(std::numbers::pi * done / static_cast<double>(all_steps_))) / 2
            : 1;
    const double spread = std::sqrt(1 - std::pow(kernels::kAdamSquaresMemory, done + 1));
    const auto rate = static_cast<float>(options().learning_rate * share * spread /
                                         (1 - std::pow(kernels::kAdamMemory, done + 1)));
    const auto epsilon = static_cast<float>(kAdamEpsilon * spread);
    float* total = workers_[0].gradients.data();
    const auto move = [&](Index begin, Index end, double decay) {
      kernels::adam({rate, epsilon, static_cast<float>(decay)}, begin, end, total, means_.data(),
                    squares_.data(), weights_.data());
    };
    // Blocks end with a cache line.
    constexpr Index kVector = 16;
    for_row_blocks(
        parameters() / kVector, parameters() * kAdamWork, monitor_, [&](Index first, Index last) {
          const Index begin = first * kVector;
          const Index end = last * kVector;
          for (Index part = 1; part < parts; ++part) {
            Eigen::Map<Eigen::ArrayXf> own(workers_[part].gradients.data() + begin, end - begin);
            Eigen::Map<Eigen::ArrayXf>(total + begin, end - begin) += own;
            own.setZero();
          }
          const Index middle = std::clamp(workers_[0].stack.decayed(), begin, end);
          move(begin, middle, decay_);
          move(middle, end, 0);
        });
  }

  double validate(const std::vector<Batch>& batches) {
    std::vector<double> losses(batches.size());
    parallel_for(
        std::ssize(batches), static_cast<int>(workers_.size()), monitor_, [&](Index k, int slot) {
          Worker& worker = workers_[slot];
          const Rows outputs =
              worker.stack.forward({batches[k], weights_.data(), nullptr, monitor_});
          losses[k] =
              loss_.evaluate(batches[k], outputs, 0,
                             worker.by_outputs.shaped(outputs.rows, outputs.width), monitor_);
        });
    return std::reduce(losses.begin(), losses.end()) /
           static_cast<double>(loss_.validation().size());
  }

  TrainedNetwork result_;
  const Loss& loss_;
  Monitor& monitor_;
  Index all_steps_;
  Index steps_ = 0;
  double decay_;
  std::vector<Worker> workers_;
  Buffer<float> weights_, means_, squares_;
};

}  // namespace

TrainedNetwork train_at_once(Network network, NodeData data, const Loss& loss, Monitor& monitor) {
  Trainer trainer(std::move(network), loss, 1, monitor);
  const Batch batch = batch_around(data, loss.training(), trainer.options(), monitor);
  std::vector<Batch> validation;
  if (!loss.validation().empty())
    validation.push_back(batch_around(data, loss.validation(), trainer.options(), monitor));
  data = {};
  return trainer.run(validation, [&] {
    return trainer.step(
        1, [&](Index part) { return trainer.add_gradient(part, batch, std::ssize(batch.rows)); });
  });
}

TrainedNetwork train_in_batches(Network network, const NodeData& data, const Loss& loss,
                                Monitor& monitor) {
  std::vector<int> order = loss.training();
  const Index steps = count_blocks(std::ssize(order), network.options.batch_size);
  Trainer trainer(std::move(network), loss, steps, monitor);
  std::vector<Batch> validation;
  for (const auto items : in_runs(data, loss.validation()))
    validation.push_back(batch_of_items(data, items, monitor));
  Random random = Random(trainer.options().random_state).stream(2);
  return trainer.run(validation, [&] {
    random.shuffle(order);
    double sum = 0;
    for (Index step = 0; step < steps; ++step) {
      const std::span<const int> items = even_part(order, step, steps);
      const Index usual_nodes = std::ssize(items) * data.features.rows / data.items();
      const Index worth = std::min({usual_nodes * trainer.parameters() / kPartWork,
                                    usual_nodes / kPartNodes, std::ssize(items), kMostParts});
      const auto parts = loss.is_additive() && worth > 1
                             ? static_cast<Index>(std::bit_floor(static_cast<std::size_t>(worth)))
                             : 1;
      sum += trainer.step(parts, [&](Index part) {
        return trainer.add_gradient(
            part, batch_of_items(data, even_part(items, part, parts), monitor), std::ssize(items));
      });
    }
    return sum;
  });
}

}  // namespace graphmetry
