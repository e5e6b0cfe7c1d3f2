#pragma once

#include <functional>
#include <string>

namespace graphmetry::kernels {

/// Calls `body(name)` once for each instruction set that this build and machine support, with all
/// kernels switched to it. For tests and benchmarks: no other thread may use kernels meanwhile.
void for_each_instruction_set(const std::function<void(const std::string&)>& body);

}  // namespace graphmetry::kernels
