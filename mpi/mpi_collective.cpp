#include "mpi/mpi_collective.hpp"

#include <array>
#include <boost/mpi/exception.hpp>
#include <climits>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "kernels/combine.hpp"

namespace shakedown {
namespace {

using Kind = Collective::Kind;

MPI_Datatype mpi_type(DataType type) {
  switch (type) {
    case DataType::int8:
      return MPI_INT8_T;
    case DataType::int32:
      return MPI_INT32_T;
    case DataType::int64:
      return MPI_INT64_T;
    case DataType::float32:
      return MPI_FLOAT;
    case DataType::float64:
      return MPI_DOUBLE;
    default:
      return MPI_UINT16_T;
  }
}

// MPI has no 16-bit floats, so it is lent our loops for them.
template <DataType Type, Combine How>
MPI_Op own_operation() {
  static MPI_Op operation = [] {
    MPI_User_function* apply = [](void* in, void* both, int* count, MPI_Datatype*) {
      combine(Type, How, std::array<const void*, 2>{in, both}, static_cast<std::size_t>(*count),
              both);
    };
    MPI_Op made = MPI_OP_NULL;
    BOOST_MPI_CHECK_RESULT(MPI_Op_create, (apply, 1, &made));
    return made;
  }();
  return operation;
}

template <Combine How>
MPI_Op operation_on(DataType type) {
  if (type == DataType::bfloat16) return own_operation<DataType::bfloat16, How>();
  if (type == DataType::float16) return own_operation<DataType::float16, How>();
  return How == Combine::sum ? MPI_SUM : MPI_MAX;
}

MPI_Op operation_of(const Collective& call) {
  return call.how == Combine::sum ? operation_on<Combine::sum>(call.type)
                                  : operation_on<Combine::max>(call.type);
}

void exchange_messages(const Collective& call, MPI_Comm ranks) {
  const auto count = static_cast<int>(call.count);
  MPI_Datatype type = mpi_type(call.type);
  const int to = call.to == Collective::nobody ? MPI_PROC_NULL : call.to;
  const int from = call.from == Collective::nobody ? MPI_PROC_NULL : call.from;
  if (call.messages > 1) {
    std::vector<MPI_Request> requests;
    requests.reserve(2 * static_cast<std::size_t>(call.messages));
    for (int i = 0; i < call.messages && from != MPI_PROC_NULL; ++i) {
      BOOST_MPI_CHECK_RESULT(
          MPI_Irecv, (call.out_share(i), count, type, from, 0, ranks, &requests.emplace_back()));
    }
    for (int i = 0; i < call.messages && to != MPI_PROC_NULL; ++i) {
      BOOST_MPI_CHECK_RESULT(
          MPI_Isend, (call.in_share(i), count, type, to, 0, ranks, &requests.emplace_back()));
    }
    BOOST_MPI_CHECK_RESULT(
        MPI_Waitall, (static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  } else if (from == MPI_PROC_NULL) {
    BOOST_MPI_CHECK_RESULT(MPI_Send, (call.in, count, type, to, 0, ranks));
  } else if (to == MPI_PROC_NULL) {
    BOOST_MPI_CHECK_RESULT(MPI_Recv, (call.out, count, type, from, 0, ranks, MPI_STATUS_IGNORE));
  } else {
    BOOST_MPI_CHECK_RESULT(MPI_Sendrecv, (call.in, count, type, to, 0, call.out, count, type, from,
                                          0, ranks, MPI_STATUS_IGNORE));
  }
}

// MPI-3 counts and offsets are ints.
struct Blocks {
  std::vector<int> counts;
  std::vector<int> offsets;
  std::int64_t total = 0;

  explicit Blocks(std::span<const std::int64_t> sizes) {
    for (const std::int64_t size : sizes) {
      if (total + size > INT_MAX) {
        throw run_error("an exchange of more than 2^31 items on one rank; use more ranks");
      }
      counts.push_back(static_cast<int>(size));
      offsets.push_back(static_cast<int>(total));
      total += size;
    }
  }
};

void exchange_unevenly(const Collective& call, MPI_Comm ranks) {
  const Blocks sent(call.sent);
  const Blocks received(call.received);
  MPI_Datatype share = MPI_DATATYPE_NULL;
  BOOST_MPI_CHECK_RESULT(MPI_Type_contiguous, (static_cast<int>(call.bytes()), MPI_BYTE, &share));
  BOOST_MPI_CHECK_RESULT(MPI_Type_commit, (&share));
  BOOST_MPI_CHECK_RESULT(MPI_Alltoallv,
                         (call.in, sent.counts.data(), sent.offsets.data(), share, call.out,
                          received.counts.data(), received.offsets.data(), share, ranks));
  BOOST_MPI_CHECK_RESULT(MPI_Type_free, (&share));
}

void reduce_scatter(const Collective& call, MPI_Comm ranks, int rank) {
  const bool in_place = call.out == call.in || call.out == call.in_share(rank);
  void* result = in_place ? const_cast<void*>(call.in) : call.out;
  BOOST_MPI_CHECK_RESULT(MPI_Reduce_scatter_block,
                         (in_place ? MPI_IN_PLACE : call.in, result, static_cast<int>(call.count),
                          mpi_type(call.type), operation_of(call), ranks));
  if (result != call.out) std::memcpy(call.out, result, call.bytes());
}

void run_in_pieces(const Collective& call, MPI_Comm ranks, int rank) {
  const bool is_elementwise =
      call.kind == Kind::all_reduce || call.kind == Kind::reduce || call.kind == Kind::broadcast;
  if (!is_elementwise && (call.kind != Kind::messages || call.messages > 1)) {
    throw run_error("MPI cannot exchange shares of more than 2^31 elements");
  }
  Collective whole_piece = call;
  whole_piece.count = std::size_t{1} << 30;
  for (int i = 0; static_cast<std::size_t>(i) * whole_piece.count < call.count; ++i) {
    Collective piece = call;
    piece.in = whole_piece.in_share(i);
    piece.out = whole_piece.out_share(i);
    piece.count =
        smaller(whole_piece.count, call.count - static_cast<std::size_t>(i) * whole_piece.count);
    run_with_mpi(piece, ranks, rank);
  }
}

}  // namespace

void run_with_mpi(const Collective& call, MPI_Comm ranks, int rank, std::int64_t times) {
  const auto repeat = [times](const auto& once) {
    for (std::int64_t done = 0; done < times; ++done) once();
  };
  if (call.count > INT_MAX) {
    repeat([&] { run_in_pieces(call, ranks, rank); });
    return;
  }
  if (!call.sent.empty()) {
    repeat([&] { exchange_unevenly(call, ranks); });
    return;
  }
  const auto count = static_cast<int>(call.count);
  MPI_Datatype type = mpi_type(call.type);
  MPI_Op how = operation_of(call);
  const void* in = call.in == call.out ? MPI_IN_PLACE : call.in;
  switch (call.kind) {
    case Kind::all_reduce:
      repeat(
          [&] { BOOST_MPI_CHECK_RESULT(MPI_Allreduce, (in, call.out, count, type, how, ranks)); });
      break;
    case Kind::all_gather:
      in = call.in == call.out_share(rank) ? MPI_IN_PLACE : call.in;
      repeat([&] {
        BOOST_MPI_CHECK_RESULT(MPI_Allgather, (in, count, type, call.out, count, type, ranks));
      });
      break;
    case Kind::reduce_scatter:
      repeat([&] { reduce_scatter(call, ranks, rank); });
      break;
    case Kind::broadcast:
      repeat([&] {
        if (rank == call.root && call.in != call.out) std::memcpy(call.out, call.in, call.bytes());
        BOOST_MPI_CHECK_RESULT(MPI_Bcast, (call.out, count, type, call.root, ranks));
      });
      break;
    case Kind::reduce:
      if (rank != call.root) in = call.in;
      repeat([&] {
        BOOST_MPI_CHECK_RESULT(MPI_Reduce, (in, call.out, count, type, how, call.root, ranks));
      });
      break;
    case Kind::alltoall:
      repeat([&] {
        BOOST_MPI_CHECK_RESULT(MPI_Alltoall, (in, count, type, call.out, count, type, ranks));
      });
      break;
    case Kind::messages:
      repeat([&] { exchange_messages(call, ranks); });
      break;
    case Kind::barrier:
      repeat([&] { BOOST_MPI_CHECK_RESULT(MPI_Barrier, (ranks)); });
      break;
  }
}

}  // namespace shakedown
