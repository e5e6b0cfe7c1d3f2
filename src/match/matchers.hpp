#pragma once

#include <memory>

#include "graphmetry/match/matcher.hpp"

namespace graphmetry {

[[nodiscard]] std::unique_ptr<Matcher> make_auto_matcher(const MatchOptions& options);
[[nodiscard]] std::unique_ptr<Matcher> make_faq_matcher(const MatchOptions& options);
[[nodiscard]] std::unique_ptr<Matcher> make_graduated_matcher(const MatchOptions& options);

}  // namespace graphmetry
