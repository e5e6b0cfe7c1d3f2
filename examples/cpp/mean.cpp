// The mean of two paths whose nodes are numbered differently.
#include <graphmetry/population/frechet_mean.hpp>
#include <iostream>

int main() try {
  graphmetry::GraphArray first({.nodes = 3});
  first.edge(0, 1) = 1;
  first.edge(1, 2) = 5;
  graphmetry::GraphArray second({.nodes = 3});
  second.edge(2, 0) = 3;
  second.edge(0, 1) = 7;

  graphmetry::Population graphs;
  graphs.add(first);
  graphs.add(second);
  const graphmetry::FrechetMeanResult result = graphmetry::frechet_mean(graphs);
  std::cout << "weights " << result.mean.edge(0, 1) << " and " << result.mean.edge(1, 2)
            << ", variance " << result.variance << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
