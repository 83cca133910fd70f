#pragma once

#include "solver/problem.hpp"

namespace widemargin {

struct Formulation {
  enum Type { kCSvc, kNuSvc, kOneClass, kEpsilonSvr, kNuSvr };

  Type type = kCSvc;
  std::vector<double> weights;  // Of the caller's rows.
  double C = 1;
  double nu = 0.5;
  double epsilon = 0.1;

  static Formulation named(const std::string& name, std::vector<double> weights, double C,
                           double nu, double epsilon);

  bool classifies() const { return type == kCSvc || type == kNuSvc; }
  bool regresses() const { return type == kEpsilonSvr || type == kNuSvr; }
  // Solved as the nearest points of two hulls, and then rescaled to a margin of one.
  bool by_hulls() const { return type == kNuSvc || (type == kCSvc && C == kInfinity); }

  // A multiplier's bound for each unit of weight, in the fitted model.
  double bound(double implied) const {
    return type == kNuSvc ? implied : type == kOneClass ? 1 : C;
  }
};

// The rows of one problem, all of positive weight. In a classification, y is +1 and then -1.
struct Members {
  std::vector<Index> row;
  std::vector<double> y;
  std::vector<double> weight;

  Index size() const { return std::ssize(row); }
  void add(Index number, double label, double its_weight) {
    row.push_back(number);
    y.push_back(label);
    weight.push_back(its_weight);
  }
};

// A formulation as the solver's programme, with the sum that each group must have.
struct Reduction {
  Problem problem;
  std::array<double, 2> total = {};
  double target_offset = 0;  // Taken off a regression's targets, so that it cannot cancel.
};

Reduction reduce(const Formulation& formulation, const Members& members, double magnitude);

// One problem's part of a model, member by member.
struct Machine {
  std::vector<double> coefficient;
  std::vector<double> value;  // The decision value.
  double intercept = 0;
  double implied = 0;  // The C that nu-SVC found, or the epsilon that nu-SVR found.
};

// The two hulls meet. The weights on these rows give a common point.
struct ZeroMargin : std::invalid_argument {
  ZeroMargin() : std::invalid_argument("the margin is zero") {}
  Index first_class = 0, second_class = 0;
  std::vector<Index> rows;
  std::vector<double> weights;
};

// Reads the model off a solution, and puts the summary's tolerance in its units.
Machine interpret(const Formulation& formulation, const Reduction& reduction, Summary& summary);

}  // namespace widemargin
