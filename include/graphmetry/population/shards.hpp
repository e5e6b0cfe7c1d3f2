#pragma once

#include <memory>
#include <span>
#include <vector>

#include "graphmetry/match/matcher.hpp"
#include "graphmetry/population/model.hpp"
#include "graphmetry/population/population.hpp"

// A population that lies in other processes. The loop runs where the fit was called, and each of
// its passes runs on the shards, so the fit takes the same steps as on one machine. The graphs and
// their alignments stay there. How requests travel is up to a subclass of `Shards`.

namespace graphmetry {

/// A graph of zeros whose nodes are the slots that these graphs need. The frame of the shards'
/// frames is that of the whole population.
[[nodiscard]] GraphArray frame_of(std::span<const GraphView> graphs, const MatchOptions& options);

struct ShardOutline {
  GraphArray frame;
  std::vector<Index> counts;  ///< Of the graphs in each shard; positive.
  bool directed = false;
  double largest_magnitude = 0;
};

class Shards {
 public:
  /// Stands for the states of all shards at one time. It is null before the first request.
  using States = std::shared_ptr<const void>;

  struct Answers {
    States states;
    std::vector<Message> replies;
  };

  explicit Shards(ShardOutline outline) : outline_(std::move(outline)) {}
  Shards(const Shards&) = delete;
  Shards& operator=(const Shards&) = delete;
  virtual ~Shards() = default;

  [[nodiscard]] const ShardOutline& outline() const { return outline_; }

  /// Calls `answer` on each shard, with its request and its own parts of `states` and `earlier`. A
  /// shard whose request is empty keeps its state and replies nothing.
  [[nodiscard]] virtual Answers ask(std::vector<Message> requests, const States& states,
                                    const States& earlier) = 0;

 private:
  ShardOutline outline_;
};

struct ShardAnswer {
  Message
      state;  ///< Stays with the shard. A request that only asks leaves none, and has no later use.
  Message reply;
};

/// A shard's side of a request. It depends on its arguments alone, so a state that was lost can be
/// computed again. The graphs must have passed a `Population`'s checks, and `options` be the fit's.
[[nodiscard]] ShardAnswer answer(std::span<const GraphView> graphs, const GraphView& frame,
                                 const MatchOptions& options, const Message& request,
                                 const Message& state, const Message& earlier,
                                 const Progress& progress = {});

/// Refers to a `Population` or to `Shards`, for the fits that take either.
class AnyPopulation {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  AnyPopulation(const Population& graphs) : local_(&graphs) {}
  AnyPopulation(Shards& shards) : shards_(&shards) {}
  // NOLINTEND(google-explicit-constructor)

  /// One of these is null.
  [[nodiscard]] const Population* local() const { return local_; }
  [[nodiscard]] Shards* shards() const { return shards_; }

  [[nodiscard]] Index size() const {
    if (local_ != nullptr) return local_->size();
    return std::reduce(shards_->outline().counts.begin(), shards_->outline().counts.end());
  }
  [[nodiscard]] bool directed() const {
    return local_ != nullptr ? local_->directed() : shards_->outline().directed;
  }
  [[nodiscard]] double largest_magnitude() const {
    return local_ != nullptr ? local_->largest_magnitude() : shards_->outline().largest_magnitude;
  }

 private:
  const Population* local_ = nullptr;
  Shards* shards_ = nullptr;
};

}  // namespace graphmetry
