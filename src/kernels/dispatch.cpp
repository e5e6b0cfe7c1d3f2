#include "kernels/dispatch.hpp"

#include "kernels/highway_config.hpp"

#include <hwy/targets.h>

namespace graphmetry::kernels {

void for_each_instruction_set(const std::function<void(const std::string&)>& body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace graphmetry::kernels
