#include "benchmarks/health/arithmetic.hpp"

#include "benchmarks/gbdt/gbdt.hpp"
#include "benchmarks/gbdt/tree_trainer.hpp"
#include "benchmarks/health/member.hpp"
#include "benchmarks/roofline/probes.hpp"
#include "harness/cases.hpp"
#include "kernels/random.hpp"

namespace shakedown::health {
namespace {

const Benchmark& trees() {
  static const Benchmark benchmark = gbdt::benchmark();
  return benchmark;
}

Settings training_settings(const Settings& own) {
  const std::span benchmarks(&trees(), 1);
  std::vector<Assignment> shape;
  for (const auto& [name, text] :
       std::map<std::string, std::string>{{"rows", own.text("model_rows")},
                                          {"features", "16"},
                                          {"rounds", "5"},
                                          {"seed", own.text("seed")},
                                          {"device", own.text("device")}}) {
    shape.push_back({name, {text}, name});
  }
  return expand_cases(benchmarks, find_suite(benchmarks, trees().name), shape).at(0).settings;
}

// bf16 holds these exactly, and fp32 any sum of this many of their products.
constexpr std::int64_t largest_operand = 127;
constexpr std::size_t most_terms = 1024;
static_assert(largest_operand * largest_operand * most_terms < 1 << 24);

std::int64_t operand_at(std::uint64_t key, std::size_t index) {
  return static_cast<std::int64_t>(random_bits(key, index) % (2 * largest_operand + 1)) -
         largest_operand;
}

std::shared_ptr<void> make_operand(device::Workspace& space, DataType type, std::uint64_t key,
                                   std::size_t count) {
  std::shared_ptr<void> operand = space.allocate(count * size_of(type));
  with_type(type, [&]<class Element>(Element) {
    std::vector<Element> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = element_of<Element>(operand_at(key, i));
    space.copy(operand.get(), values.data(), count * sizeof(Element));
  });
  return operand;
}

// Freivalds' check, in integers that wrap: C w must be A (B w), for odd random weights w.
std::size_t count_wrong_rows(const MatrixProduct& product, const std::vector<float>& c,
                             std::uint64_t a_key, std::uint64_t b_key) {
  const auto weight = [&](std::size_t column) { return random_bits(a_key ^ b_key, column) | 1; };
  const auto wrapped = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
  std::vector<std::uint64_t> weighted_b(product.inner);
  for (std::size_t column = 0; column < product.columns; ++column) {
    for (std::size_t k = 0; k < product.inner; ++k)
      weighted_b[k] += wrapped(operand_at(b_key, column * product.inner + k)) * weight(column);
  }
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < product.rows; ++row) {
    std::uint64_t difference = 0;
    bool all_whole = true;
    for (std::size_t k = 0; k < product.inner; ++k)
      difference += wrapped(operand_at(a_key, row * product.inner + k)) * weighted_b[k];
    for (std::size_t column = 0; column < product.columns && all_whole; ++column) {
      const float entry = c[row * product.columns + column];
      all_whole = std::abs(entry) < 0x1p24F && entry == std::trunc(entry);
      if (all_whole) difference -= wrapped(static_cast<std::int64_t>(entry)) * weight(column);
    }
    if (!all_whole || difference != 0) ++wrong;
  }
  return wrong;
}

}  // namespace

void check_training(const Context& context, Reading& reading) {
  Settings settings = training_settings(context.settings);
  if (has_planted(context, "corrupt"))
    settings.values["learning_rate"] = settings.real("learning_rate") * (1 + 0x1p-20);
  Communicator alone;
  const auto trainer = gbdt::make_tree_trainer(
      {settings, alone, context.threads, context.memory_bytes, context.gpu});
  for (std::int64_t step = 0; step < trainer->work().steps; ++step) trainer->step();
  Outcome outcome;
  trainer->conclude(outcome);
  reading.model_hash = text_of(outcome.details, "model_hash");
  if (!outcome.failed_check.empty()) reading.faults.push_back("in gbdt, " + outcome.failed_check);
}

Footprint training_footprint(const Settings& settings, int threads) {
  return trees().footprint(training_settings(settings), {1, threads});
}

void check_product(const Context& context, std::size_t size, Reading& reading) {
  device::Workspace space(context.gpu, context.threads);
  Arithmetic arithmetic = Arithmetic::bf16;
  std::vector<MatrixLibrary> libraries = roofline::libraries_for(context, space, arithmetic);
  if (libraries.empty()) {
    arithmetic = Arithmetic::fp32;
    libraries = roofline::libraries_for(context, space, arithmetic);
  }
  const std::size_t inner = std::min(size, most_terms);
  const auto seed = static_cast<std::uint64_t>(context.settings.count("seed"));
  const std::uint64_t a_key = hash_combine(seed, 0);
  const std::uint64_t b_key = hash_combine(seed, 1);
  const auto a = make_operand(space, operand_type(arithmetic), a_key, size * inner);
  const auto b = make_operand(space, operand_type(arithmetic), b_key, size * inner);
  std::vector<float> entries(size * size, NAN);
  const std::size_t bytes = entries.size() * sizeof(float);
  const auto c = space.allocate(bytes);
  space.copy(c.get(), entries.data(), bytes);

  const MatrixProduct product{
      arithmetic, size, size, inner, {a.get(), inner, false}, {b.get(), inner, true},
      c.get(),    size};
  libraries.back().multiplier->multiply(product);
  space.copy(entries.data(), c.get(), bytes);
  if (has_planted(context, "corrupt")) entries.back() += 1;
  if (const std::size_t wrong = count_wrong_rows(product, entries, a_key, b_key); wrong > 0) {
    reading.faults.push_back(fmt::format("its {} product fails the checksum in {} of {} rows",
                                         arithmetic == Arithmetic::bf16 ? "bf16" : "fp32", wrong,
                                         size));
  }
}

}  // namespace shakedown::health
