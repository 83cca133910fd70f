// From the decision values of class pairs to scores and probabilities for the classes.
// Problems are the pairs (i, j), i < j, in lexicographic order; a positive value votes for i.
#pragma once

#include "base/pool.hpp"
#include "base/types.hpp"

namespace widemargin {

// The first class of a pair has the chance 1 / (1 + exp(slope * value + offset)).
struct Sigmoid {
  double slope = 0;
  double offset = 0;
};

// Platt scaling. `values` has a line for each row, whose column r is the row's held-out value
// against the r-th of the other classes. A row counts as often as its weight says.
std::vector<Sigmoid> fit_sigmoids(std::span<const double> values, std::span<const double> labels,
                                  std::span<const double> weights, Index classes, Pool& pool);

// Turns rows x problems values into rows x classes votes, each with less than a third added for
// the class's summed values, so that only ties are reordered.
std::vector<double> class_scores(std::span<const double> values, Index classes, Pool& pool);

// Turns rows x problems values into rows x classes probabilities. With `follow_vote`, the class
// that wins the vote, or has the best score under `break_ties`, is always the likeliest.
std::vector<double> class_probabilities(std::span<const double> values, Index classes,
                                        std::span<const Sigmoid> sigmoids, bool break_ties,
                                        bool follow_vote, Pool& pool);

}  // namespace widemargin
