#pragma once

namespace graphmetry {

/// Keeps OpenBLAS on the calling thread while any instance lives, so that results do not depend on
/// its thread count and it does not compete with our own threads. The setting is process-wide, so
/// the last instance restores it for other users of the same library.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
};

}  // namespace graphmetry
