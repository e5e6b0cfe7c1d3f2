#include "graphmetry/match/matcher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "graphmetry/core/error.hpp"
#include "match/incumbent.hpp"
#include "match/matchers.hpp"

namespace graphmetry {
namespace {

class IdentityMatcher final : public Matcher {
 public:
  explicit IdentityMatcher(double node_weight) : node_weight_(node_weight) {}

  Alignment align(const MatchTask& task, Monitor& /*monitor*/) override {
    return Incumbent(task, node_weight_).finish();
  }

 private:
  double node_weight_;
};

std::unique_ptr<Matcher> make_identity_matcher(const MatchOptions& options) {
  return std::make_unique<IdentityMatcher>(options.node_weight);
}

struct Entry {
  MatcherKind kind;
  std::string_view name;
  std::unique_ptr<Matcher> (*make)(const MatchOptions&);
};

constexpr std::array kMatchers = {
    Entry{MatcherKind::automatic, "auto", make_auto_matcher},
    Entry{MatcherKind::exact, "exact", make_auto_matcher},
    Entry{MatcherKind::faq, "faq", make_faq_matcher},
    Entry{MatcherKind::graduated, "graduated", make_graduated_matcher},
    Entry{MatcherKind::identity, "identity", make_identity_matcher},
};

const Entry& entry_of(MatcherKind kind) {
  const auto* const entry = std::ranges::find(kMatchers, kind, &Entry::kind);
  require(entry != kMatchers.end(), "there is no matcher number ", std::to_underlying(kind));
  return *entry;
}

}  // namespace

MatcherKind matcher_from_name(std::string_view name) {
  std::string names;
  for (const Entry& entry : kMatchers) {
    if (entry.name == name) return entry.kind;
    names += concat(names.empty() ? "" : ", ", '"', entry.name, '"');
  }
  reject("matcher must be one of ", names, "; got \"", name, '"');
}

std::string_view name_of(MatcherKind kind) { return entry_of(kind).name; }

void validate(const MatchOptions& options) {
  require(options.effort > 0 && options.effort <= 1e6,
          "effort must be positive and at most 1e6; got ", options.effort);
  require(options.node_weight >= 0 && options.node_weight <= 1e30,
          "node_weight must be between 0 and 1e30; got ", options.node_weight);
  require(options.pad_to >= 0 && options.pad_to <= kMaxNodes, "pad_to must be between 0 and ",
          kMaxNodes, "; got ", options.pad_to);
}

std::unique_ptr<Matcher> make_matcher(const MatchOptions& options) {
  return entry_of(options.matcher).make(options);
}

}  // namespace graphmetry
