#include "svm/engines.hpp"

#include "kernel/cached_engine.hpp"
#include "kernel/feature_engine.hpp"
#include "kernel/linear_engine.hpp"

namespace widemargin {
namespace {

// The rest of the budget is left for the working sets' blocks.
constexpr double kCacheShare = 0.9;
// Up to this many rows a class, a linear pair is nearly one working set, and pairs share its lines.
constexpr Index kSmallClass = 256;

void check_device(int device) { require(device < 0, "this build has no CUDA support"); }

std::unique_ptr<Engine> with_cache(std::unique_ptr<Engine> engine, const Labels& labels,
                                   double budget) {
  if (!CachedEngine::pays(engine->traits(), labels.starts, budget)) return engine;
  return std::make_unique<CachedEngine>(std::move(engine), labels.starts, budget);
}

}  // namespace

std::unique_ptr<Engine> make_engine(const std::variant<Matrix, GramFunction>& data, Indices origins,
                                    const Labels& labels, const Kernel& kernel,
                                    const TrainingSet::Resources& resources, Pool& pool) {
  check_device(resources.device);
  const double budget = kCacheShare * resources.cache_bytes;
  if (const auto* function = std::get_if<GramFunction>(&data)) {
    require(kernel.type == Kernel::kPrecomputed, "a function can only give a precomputed kernel");
    return with_cache(std::make_unique<GramEngine>(*function, origins, pool), labels, budget);
  }
  const Matrix& matrix = std::get<Matrix>(data);
  if (kernel.type == Kernel::kPrecomputed)
    return std::make_unique<GramEngine>(matrix, origins, pool);

  auto features = std::make_unique<FeatureEngine>(matrix, origins, kernel, pool);
  const bool small_classes =
      labels.classes > 2 && std::ssize(origins) <= kSmallClass * labels.classes;
  // Centred rows give linear kernel values that are not the model's, so w must give the products.
  if (kernel.type == Kernel::kLinear && (features->embedding().centred() || !small_classes)) {
    return std::make_unique<LinearEngine>(std::move(features), matrix, origins);
  }
  return with_cache(std::move(features), labels, budget);
}

std::unique_ptr<Expansion> make_expansion(const std::variant<Matrix, Indices>& support,
                                          const SparseLines& coefficients, const Kernel& kernel,
                                          int device) {
  check_device(device);
  require(std::holds_alternative<Indices>(support) == (kernel.type == Kernel::kPrecomputed),
          "support vectors are column numbers for a precomputed kernel, and a matrix otherwise");
  if (const auto* columns = std::get_if<Indices>(&support))
    return gram_expansion(*columns, coefficients);
  const Matrix& vectors = std::get<Matrix>(support);
  for (Index row = 0; row < vectors.rows; ++row) check_finite(vectors, row);
  if (kernel.type == Kernel::kLinear) {
    if (auto expansion = linear_expansion(vectors, coefficients)) return expansion;
  }
  return kernel_expansion(vectors, coefficients, kernel);
}

}  // namespace widemargin
