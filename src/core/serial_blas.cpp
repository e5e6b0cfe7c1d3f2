#include "core/serial_blas.hpp"

#include <cblas.h>
#include <pthread.h>

#include <mutex>

namespace graphmetry {
namespace {

struct Holders {
  Holders() {
    pthread_atfork([] { instance().mutex.lock(); }, [] { instance().mutex.unlock(); },
                   [] { instance().mutex.unlock(); });
  }

  static Holders& instance() {
    static Holders holders;
    return holders;
  }

  std::mutex mutex;
  int count = 0;
  int threads_before = 1;
};

}  // namespace

SerialBlas::SerialBlas() {
  Holders& holders = Holders::instance();
  const std::lock_guard lock(holders.mutex);
  if (holders.count++ > 0) return;
  holders.threads_before = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  Holders& holders = Holders::instance();
  const std::lock_guard lock(holders.mutex);
  if (--holders.count == 0) openblas_set_num_threads(holders.threads_before);
}

}  // namespace graphmetry
