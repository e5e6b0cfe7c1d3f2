#include "graphmetry/learn/network.hpp"

namespace graphmetry {

NetworkOptions default_network_options(Level level, Task task) {
  NetworkOptions options;
  if (level == Level::nodes && task == Task::classification) return options;
  options.dropout = 0;
  options.anneal = true;
  if (level == Level::graphs) {
    options.layer = Layer::mpnn;
    options.hidden = {32, 32};
    options.dropout = task == Task::classification ? 0.1 : 0;
    options.max_epochs = 100;
  } else if (task == Task::regression) {
    // Unlike a GCN, it can tell a node's own features from its neighbours'.
    options.layer = Layer::cheb;
    options.hidden = {32};
  } else {
    options.layer = Layer::dense;
    options.hidden = {64, 64};
    options.max_epochs = 100;
    options.batch_size = 256;
  }
  return options;
}

}  // namespace graphmetry
