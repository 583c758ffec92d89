#include "benchmarks/health/loads.hpp"

#include "benchmarks/roofline/probes.hpp"
#include "benchmarks/roofline/round_trip.hpp"
#include "benchmarks/roofline/square_product.hpp"
#include "mpi/gpu_exchange.hpp"

namespace shakedown::health {
namespace {

Load triad_load(const Context& context, std::size_t array_bytes) {
  const std::shared_ptr ops = roofline::make_ops(context, array_bytes);
  return {3 * static_cast<double>(array_bytes),
          [ops] { ops->run(roofline::Loop::triad, 0, 1); },
          [ops] { return ops->check(roofline::Loop::triad); },
          {}};
}

std::optional<Load> product_load(const Context& context, Arithmetic arithmetic, std::size_t size) {
  struct State {
    device::Workspace space;
    std::vector<MatrixLibrary> libraries;
    std::optional<roofline::SquareProduct> square;
  };
  const std::shared_ptr<State> state(new State{{context.gpu, context.threads}, {}, {}});
  state->libraries = roofline::libraries_for(context, state->space, arithmetic);
  if (state->libraries.empty()) return std::nullopt;
  state->square.emplace(state->space, arithmetic, size, context.settings.count("seed"),
                        context.threads);
  const auto pass = [state] {
    state->libraries.back().multiplier->multiply(state->square->product());
    state->space.finish();
  };
  return Load{2 * std::pow(static_cast<double>(size), 3),
              pass,
              [state] { return state->square->check(); },
              {}};
}

Load transfer_load(const Context& context, std::size_t bytes, bool is_upload) {
  const auto trip =
      std::make_shared<roofline::RoundTrip>(*context.gpu, bytes, context.settings.count("seed"));
  trip->upload(1);
  const auto is_right = [trip, is_upload] {
    if (is_upload) trip->download(1);
    return trip->came_back_whole();
  };
  return {static_cast<double>(bytes),
          [trip, is_upload] { is_upload ? trip->upload(1) : trip->download(1); },
          is_right,
          {}};
}

// Through NCCL, and so over NVLink where the node has it. Each element comes from one rank.
Load all_reduce_load(const Context& context, Communicator& neighbours, std::size_t bytes) {
  const auto space = std::make_shared<device::Workspace>(context.gpu, context.threads);
  const auto in = space->allocate(bytes);
  const auto out = space->allocate(bytes);
  const auto values = std::make_shared<std::vector<std::int32_t>>(bytes / sizeof(std::int32_t));
  space->copy(out.get(), values->data(), bytes);
  const auto count = static_cast<std::int32_t>(values->size());
  for (std::int32_t i = neighbours.rank(); i < count; i += neighbours.size())
    (*values)[static_cast<std::size_t>(i)] = i + 1;
  space->copy(in.get(), values->data(), bytes);

  const auto pass = [=, group = neighbours.connect(*context.gpu).nccl()] {
    group->queue(
        {Collective::Kind::all_reduce, in.get(), out.get(), values->size(), DataType::int32},
        *space->stream());
    space->finish();
  };
  const auto is_right = [=] {
    space->copy(values->data(), out.get(), bytes);
    return std::ranges::all_of(
        *values, [expected = 0](std::int32_t value) mutable { return value == ++expected; });
  };
  return {static_cast<double>(bytes), pass, is_right, neighbours};
}

}  // namespace

std::vector<Probe> probes_for(Context& context, Nodes& nodes, Sizes sizes) {
  std::vector<Probe> probes{
      {triad, [&, sizes] { return triad_load(context, sizes.array_bytes); }},
      {fp32_product, [&, sizes] { return product_load(context, Arithmetic::fp32, sizes.matrix); }},
      {bf16_product, [&, sizes] { return product_load(context, Arithmetic::bf16, sizes.matrix); }}};
  if (context.gpu == nullptr) return probes;
  const std::size_t bytes = roofline::transfer_bytes(sizes.array_bytes);
  probes.push_back({to_device, [&, bytes] { return transfer_load(context, bytes, true); }});
  probes.push_back({to_host, [&, bytes] { return transfer_load(context, bytes, false); }});

  Communicator& neighbours = nodes.neighbours;
  const bool has_group =
      neighbours.size() > 1 && neighbours.connect(*context.gpu).nccl() != nullptr;
  probes.push_back({node_all_reduce, [&, bytes, has_group]() -> std::optional<Load> {
                      if (!has_group) return std::nullopt;
                      return all_reduce_load(context, neighbours, bytes);
                    }});
  return probes;
}

}  // namespace shakedown::health
