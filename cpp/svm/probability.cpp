#include "svm/probability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace widemargin {
namespace {

// Newton's method needs about ten steps; more mean that rounding has taken over.
constexpr int kMaxNewtonTrials = 100;
// A step that would gain less than this share of the total weight is not worth taking.
constexpr double kNegligibleGain = 1e-12;
// A step is halved if the loss rises at its end by this share of how it fell at its start.
constexpr double kOvershoot = 0.25;
// Keeps the Hessian invertible when all values are equal.
constexpr double kRidge = 1e-12;
// No pair is taken as certain. LIBSVM has the same floor, so its models give the same chances.
constexpr double kLeastPairChance = 1e-7;
// The residual at which the coupling is solved, far below the least chance.
constexpr double kCouplingResidual = 1e-12;
// The winner's lead over the next class, which a logarithm still tells from a tie.
constexpr double kLeastLead = 1e-9;
// A rough cost of an exponential, for sharing out work.
constexpr double kExpCycles = 40;

Index count_problems(Index classes) {
  constexpr Index kMaxClasses = Index{1} << 31;
  require(classes >= 2 && classes < kMaxClasses, "there must be two classes or more");
  return classes * (classes - 1) / 2;
}

double chance(Sigmoid sigmoid, double value) {
  return 1 / (1 + std::exp(sigmoid.slope * value + sigmoid.offset));
}

struct Observation {
  double value, target, weight;
};

// The gradient and Hessian of the cross-entropy in (slope, offset).
struct Derivatives {
  double slope = 0, offset = 0, slope_slope = 0, slope_offset = 0, offset_offset = 0;

  Derivatives(std::span<const Observation> observations, Sigmoid at) {
    for (const auto& [value, target, weight] : observations) {
      const double p = chance(at, value);
      const double error = weight * (target - p), curvature = weight * p * (1 - p);
      slope += error * value;
      offset += error;
      slope_slope += curvature * value * value;
      slope_offset += curvature * value;
      offset_offset += curvature;
    }
  }

  double along(Sigmoid step) const { return slope * step.slope + offset * step.offset; }

  Sigmoid newton_step() const {
    const double a = slope_slope + kRidge, b = slope_offset, c = offset_offset + kRidge;
    const double determinant = a * c - b * b;
    return {(b * offset - c * slope) / determinant, (b * slope - a * offset) / determinant};
  }
};

// Damped Newton steps, after Lin, Lin and Weng (2007), on weights that sum to one.
Sigmoid minimise_cross_entropy(std::span<const Observation> observations, Sigmoid sigmoid,
                               Pool& pool) {
  Derivatives here(observations, sigmoid);
  Sigmoid step = here.newton_step();
  for (int trial = 0; trial < kMaxNewtonTrials && -here.along(step) > kNegligibleGain; ++trial) {
    pool.checkpoint();
    const Sigmoid next{sigmoid.slope + step.slope, sigmoid.offset + step.offset};
    const Derivatives there(observations, next);
    if (there.along(step) <= -kOvershoot * here.along(step)) {
      sigmoid = next;
      here = there;
      step = here.newton_step();
    } else {
      step = {step.slope / 2, step.offset / 2};
    }
  }
  return sigmoid;
}

// Takes observations whose target is 1 for the first class and 0 for the second.
Sigmoid fit_sigmoid(std::vector<Observation>& observations, Pool& pool) {
  double first = 0, second = 0, reach = 0;
  for (const auto& [value, target, weight] : observations) {
    (target > 0 ? first : second) += weight;
    reach = std::max(reach, std::abs(value));
  }
  if (reach == 0) reach = 1;
  // Platt's targets add one imagined row of each class. Small weights must not let those dominate.
  const double total = first + second;
  const double imagined = std::min(1.0, total / std::ssize(observations));
  const double high = (first + imagined) / (first + 2 * imagined);
  const double low = imagined / (second + 2 * imagined);
  for (auto& [value, target, weight] : observations) {
    value /= reach;
    target = target > 0 ? high : low;
    weight /= total;
  }
  const Sigmoid prior{0, std::log((second + imagined) / (first + imagined))};
  const Sigmoid fitted = minimise_cross_entropy(observations, prior, pool);
  // A sigmoid that runs against the decision value has only fitted noise.
  return fitted.slope < 0 ? Sigmoid{fitted.slope / reach, fitted.offset} : prior;
}

// Writes each class's votes, and adds its confidence if asked to. As in scikit-learn, a value of
// zero votes for the second class in a plain vote, and for the first in a score.
void tally(const double* values, std::span<double> scores, std::span<double> sums, bool confident) {
  std::ranges::fill(scores, 0);
  std::ranges::fill(sums, 0);
  for (Index i = 0; i < std::ssize(scores); ++i) {
    double votes = scores[i], sum = sums[i];
    for (Index j = i + 1; j < std::ssize(scores); ++j) {
      const double value = *values++, vote = value > 0 || (confident && value == 0) ? 1 : 0;
      votes += vote;
      sum += value;
      scores[j] += 1 - vote;
      sums[j] -= value;
    }
    scores[i] = confident ? votes + sum / (3 * (std::abs(sum) + 1)) : votes;
  }
}

// The second method of Wu, Lin and Weng (2004): with r_ij the chance of i against j, the p that
// sums to one and minimises sum (r_ji p_i - r_ij p_j)^2 = p'Qp. It is proportional to the solution
// of (Q + 11'/k) x = 1, which is positive definite, and which conjugate gradients solve in a few
// steps when scaled by the diagonal.
class Coupling {
 public:
  explicit Coupling(Index classes)
      : classes_(classes),
        matrix_(classes * classes),
        residual_(classes),
        direction_(classes),
        image_(classes) {}

  void solve(const double* values, std::span<const Sigmoid> sigmoids, std::span<double> p) {
    fill_matrix(values, sigmoids);
    std::ranges::fill(p, 0);
    std::ranges::fill(residual_, 1);
    std::ranges::fill(direction_, 0);
    double last_size = 1;
    // Exact arithmetic would need one step for each class; rounding may ask for a few more.
    for (Index step = 0; step < 2 * classes_; ++step) {
      double size = 0;
      for (Index i = 0; i < classes_; ++i) size += residual_[i] * residual_[i] / at(i, i);
      if (size < kCouplingResidual * kCouplingResidual) break;
      for (Index i = 0; i < classes_; ++i) {
        direction_[i] = residual_[i] / at(i, i) + size / last_size * direction_[i];
      }
      const double length = size / multiply();
      for (Index i = 0; i < classes_; ++i) {
        p[i] += length * direction_[i];
        residual_[i] -= length * image_[i];
      }
      last_size = size;
    }
    const double sum = std::accumulate(p.begin(), p.end(), 0.0);
    for (double& share : p) share = std::max(share / sum, kCouplingResidual);
  }

 private:
  double& at(Index i, Index j) { return matrix_[i * classes_ + j]; }

  void fill_matrix(const double* values, std::span<const Sigmoid> sigmoids) {
    const double shift = 1.0 / classes_;
    for (Index i = 0; i < classes_; ++i) at(i, i) = shift;
    for (Index i = 0, problem = 0; i < classes_; ++i) {
      for (Index j = i + 1; j < classes_; ++j, ++problem) {
        const double r = std::clamp(chance(sigmoids[problem], values[problem]), kLeastPairChance,
                                    1 - kLeastPairChance);
        at(i, i) += (1 - r) * (1 - r);
        at(j, j) += r * r;
        at(i, j) = at(j, i) = shift - r * (1 - r);
      }
    }
  }

  // Sets the direction's image under the matrix, and returns their inner product.
  double multiply() {
    std::ranges::fill(image_, 0);
    for (Index i = 0; i < classes_; ++i) {
      const double *line = &at(i, 0), factor = direction_[i];
      for (Index j = 0; j < classes_; ++j) image_[j] += factor * line[j];
    }
    return std::inner_product(image_.begin(), image_.end(), direction_.begin(), 0.0);
  }

  Index classes_;
  std::vector<double> matrix_, residual_, direction_, image_;
};

// Moves p to the nearest distribution in which the winner leads. The winner and the rivals above
// some level share their mass evenly, and that level is their mean.
void agree_with(Index winner, std::span<double> p) {
  double level = p[winner] - kLeastLead;
  std::vector<double> rivals;
  for (Index i = 0; i < std::ssize(p); ++i) {
    if (i != winner && p[i] > level) rivals.push_back(p[i]);
  }
  if (rivals.empty()) return;
  std::ranges::sort(rivals, std::greater{});
  for (Index pooled = 0; pooled < std::ssize(rivals) && rivals[pooled] > level; ++pooled) {
    level += (rivals[pooled] - level) / (pooled + 2);
  }
  for (double& share : p) share = std::min(share, level);
  p[winner] = level + kLeastLead;
}

}  // namespace

std::vector<Sigmoid> fit_sigmoids(std::span<const double> values, std::span<const double> labels,
                                  std::span<const double> weights, Index classes, Pool& pool) {
  const Index problems = count_problems(classes), rows = std::ssize(labels), width = classes - 1;
  require(classes <= rows && std::ssize(weights) == rows && std::ssize(values) == rows * width,
          "the values, labels and weights must have a line for each row");
  std::vector<std::vector<Index>> members(classes);
  for (Index row = 0; row < rows; ++row) {
    require(labels[row] >= 0 && labels[row] < classes, "a label is not a class number");
    if (weights[row] > 0) members[static_cast<Index>(labels[row])].push_back(row);
  }
  require(std::ranges::none_of(members, &std::vector<Index>::empty), "a class has no weight");

  std::vector<Sigmoid> sigmoids(problems);
  pool.for_each(width, [&](Index i) {
    std::vector<Observation> observations;
    Index problem = problems - count_problems(classes - i);
    for (Index j = i + 1; j < classes; ++j, ++problem) {
      observations.clear();
      for (Index row : members[i]) {
        observations.push_back({values[row * width + j - 1], 1, weights[row]});
      }
      for (Index row : members[j]) {
        observations.push_back({values[row * width + i], 0, weights[row]});
      }
      sigmoids[problem] = fit_sigmoid(observations, pool);
    }
  });
  return sigmoids;
}

std::vector<double> class_scores(std::span<const double> values, Index classes, Pool& pool) {
  const Index problems = count_problems(classes), rows = std::ssize(values) / problems;
  std::vector<double> scores(rows * classes);
  pool.for_ranges(rows, grain_for(problems), [&](Index begin, Index end) {
    std::vector<double> sums(classes);
    for (Index row = begin; row < end; ++row) {
      tally(&values[row * problems], std::span(scores).subspan(row * classes, classes), sums, true);
    }
  });
  return scores;
}

std::vector<double> class_probabilities(std::span<const double> values, Index classes,
                                        std::span<const Sigmoid> sigmoids, bool break_ties,
                                        bool follow_vote, Pool& pool) {
  const Index problems = count_problems(classes), rows = std::ssize(values) / problems;
  require(std::ssize(sigmoids) == problems, "there must be a sigmoid for each pair of classes");
  std::vector<double> probabilities(rows * classes);
  pool.for_ranges(rows, grain_for(kExpCycles * problems), [&](Index begin, Index end) {
    Coupling coupling(classes);
    std::vector<double> scores(classes), sums(classes);
    for (Index row = begin; row < end; ++row) {
      const auto p = std::span(probabilities).subspan(row * classes, classes);
      coupling.solve(&values[row * problems], sigmoids, p);
      if (!follow_vote) continue;
      tally(&values[row * problems], scores, sums, break_ties && classes > 2);
      agree_with(std::ranges::max_element(scores) - scores.begin(), p);
    }
  });
  return probabilities;
}

}  // namespace widemargin
