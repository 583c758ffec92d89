// Products on tiles held in registers. Everything is counted in 32-bit cells: a cell is one fp32
// value, or two bf16 values that are neighbours along the inner dimension.
#include <stdexcept>

#include "kernels/blas/block_multiplier.hpp"
#include "kernels/host_array.hpp"
#include "kernels/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blas/tiled_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr std::size_t line = 16;  // cells
// With three vectors of B, the sums take three quarters of the registers.
constexpr std::size_t tile_rows = lanes == 16 ? 8 : 4;
constexpr std::size_t panel = 3 * lanes;
constexpr bool has_pairs = HWY_ARCH_X86 && lanes == 16;
using Vector = hn::Vec<decltype(d)>;

template <bool Pairs>
HWY_INLINE void add_products(Vector& sums, Vector a, Vector b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (Pairs) {  // Highway 1.0 has no target with this instruction
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
    return;
  }
#endif
  sums = hn::MulAdd(a, b, sums);
}

struct Tile {
  const float* a;
  std::size_t a_stride;  // unless A is packed, in panels one line wide
  const float* b;        // a panel
  std::size_t depth;
  float* c;
  std::size_t c_stride;
  std::size_t rows;
  bool accumulate;
  const float* ahead;  // `depth` lines from here on are fetched meanwhile
  std::size_t ahead_stride = line;
};

template <bool Pairs, bool PackedA, std::size_t Vectors>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  Vector sums[tile_rows][Vectors];
  const float* a[tile_rows];
#pragma GCC unroll 8
  for (std::size_t row = 0; row < tile_rows; ++row) {
    a[row] = tile.a + (PackedA ? row : smaller(row, tile.rows - 1) * tile.a_stride);
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Vectors; ++i) {
      sums[row][i] = hn::Zero(d);
    }
  }
  const float* b = tile.b;
  const float* ahead = tile.ahead;
  for (std::size_t k = 0; k < tile.depth;
       ++k, b += Vectors * lanes, ahead += PackedA ? tile.ahead_stride : line) {
    __builtin_prefetch(ahead, 0, 2);
    Vector columns[Vectors];
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Vectors; ++i) columns[i] = hn::Load(d, b + i * lanes);
#pragma GCC unroll 8
    for (std::size_t row = 0; row < tile_rows; ++row) {
      const Vector left = hn::Set(d, a[row][PackedA ? k * line : k]);
#pragma GCC unroll 3
      for (std::size_t i = 0; i < Vectors; ++i) add_products<Pairs>(sums[row][i], left, columns[i]);
    }
  }
  const Tile out = tile;  // the stores might otherwise be changing it
#pragma GCC unroll 8
  for (std::size_t row = 0; row < tile_rows; ++row) {
    if (row >= out.rows) continue;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Vectors; ++i) {
      float* to = out.c + row * out.c_stride + i * lanes;
      hn::StoreU(out.accumulate ? hn::Add(sums[row][i], hn::LoadU(d, to)) : sums[row][i], d, to);
    }
  }
}

template <bool Pairs, bool PackedA>
void multiply_tile(const Tile& tile, std::size_t width) {
  if (width == panel) multiply_tile<Pairs, PackedA, 3>(tile);
  if (width == 2 * lanes) multiply_tile<Pairs, PackedA, 2>(tile);
  if (width == lanes) multiply_tile<Pairs, PackedA, 1>(tile);
}

// A square of `lanes` cells a side; no more than `most_rows` of the result are stored.
HWY_INLINE void transpose(const float* from, std::size_t from_stride, float* to,
                          std::size_t to_stride, std::size_t most_rows) {
  Vector rows[lanes];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < lanes; ++i) rows[i] = hn::LoadU(d, from + i * from_stride);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (std::size_t round = 1; round < lanes; round *= 2) {
    Vector dealt[lanes];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lanes / 2; ++i) {
      dealt[i] = hn::ConcatEven(d, rows[2 * i + 1], rows[2 * i]);
      dealt[lanes / 2 + i] = hn::ConcatOdd(d, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes; ++i) rows[i] = dealt[i];
  }
#endif
#pragma GCC unroll 16
  for (std::size_t i = 0; i < lanes; ++i) {
    if (i < most_rows) hn::Store(rows[i], d, to + i * to_stride);
  }
}

template <bool Pairs>
class Tiles {
 public:
  using Element = std::conditional_t<Pairs, std::uint16_t, float>;
  static constexpr std::size_t per_cell = Pairs ? 2 : 1;

  static void pack_b(const MatrixProduct& product, float* packed) {
    if (product.b.transposed) {
      pack_transposed(product, packed);
    } else {
      pack<panel>(product.b, 0, product.inner, product.columns, packed);
    }
  }

  static void multiply_packed(const MatrixProduct& product) {
    constexpr std::size_t most_depth = 1280;  // so that a panel and the next stay in the cache
    const std::size_t depth = product.inner / per_cell;
    const std::size_t step = divide_up(depth, divide_up(depth, most_depth));
    const std::size_t a_stride = product.a.stride / per_cell;
    for (std::size_t column = 0; column < product.columns; column += panel) {
      const std::size_t width = smaller(panel, product.columns - column);
      for (std::size_t k = 0; k < depth; k += step) {
        const std::size_t part = smaller(step, depth - k);
        const float* b = static_cast<const float*>(product.b.data) + column * depth + k * width;
        for (std::size_t row = 0; row < product.rows; row += tile_rows) {
          const std::size_t fetched = row / tile_rows * line;
          multiply_tile<Pairs, false>(
              {static_cast<const float*>(product.a.data) + row * a_stride + k, a_stride, b, part,
               static_cast<float*>(product.c) + row * product.c_stride + column, product.c_stride,
               smaller(tile_rows, product.rows - row), product.accumulate || k > 0,
               fetched < panel ? b + part * (width + fetched) : b},
              width);
        }
      }
    }
  }

  static void multiply_transposed(const MatrixProduct& product, HostArray<float>& room) {
    // A panel stays in the first cache, and panels start in different sets of it.
    constexpr std::size_t most_depth = 129;
    const std::size_t a_columns = round_up(product.rows, line);
    if (room.size() < most_depth * (a_columns + product.columns))
      room = HostArray<float>(most_depth * (a_columns + product.columns));
    float* a = room.data();
    float* b = a + most_depth * a_columns;
    for (std::size_t first = 0; first < product.inner; first += most_depth * per_cell) {
      const std::size_t count = smaller(most_depth * per_cell, product.inner - first);
      const std::size_t depth = divide_up(count, per_cell);
      pack<line>(product.a, first, count, a_columns, a);
      pack<panel>(product.b, first, count, product.columns, b);
      std::size_t tiles_left =
          divide_up(product.columns, panel) * divide_up(product.rows, tile_rows);
      for (std::size_t column = 0; column < product.columns; column += panel) {
        for (std::size_t row = 0; row < product.rows; row += tile_rows) {
          const float* a_panel = a + row / line * line * depth;
          Tile tile{a_panel + row % line,
                    0,
                    b + column * depth,
                    depth,
                    static_cast<float*>(product.c) + row * product.c_stride + column,
                    product.c_stride,
                    smaller(tile_rows, product.rows - row),
                    product.accumulate || first > 0,
                    a_panel};
          if (first + count < product.inner)
            aim_at_next(product, first + count, --tiles_left, tile);
          multiply_tile<Pairs, true>(tile, smaller(panel, product.columns - column));
        }
      }
    }
  }

 private:
  // The last tiles of a block each fetch one column of lines of what is to be packed next. Every
  // other tile does, so that memory keeps up.
  static void aim_at_next(const MatrixProduct& product, std::size_t first, std::size_t tiles_left,
                          Tile& tile) {
    if (tiles_left % 2 != 0) return;
    const std::size_t row = first + tiles_left / 2 % per_cell;
    std::size_t column = tiles_left / 2 / per_cell * line * per_cell;
    const std::size_t of_a = round_up(product.rows, line * per_cell);
    const MatrixProduct::Operand& from = column < of_a ? product.a : product.b;
    if (column >= of_a + product.columns) return;
    if (column >= of_a) column -= of_a;
    tile.ahead = reinterpret_cast<const float*>(static_cast<const Element*>(from.data) +
                                                row * from.stride + column);
    tile.ahead_stride = from.stride;
  }

  static HWY_INLINE Vector cells_of(const Element* row, const Element* next_row, bool has_next) {
    if constexpr (Pairs) {
      constexpr hn::Rebind<std::uint32_t, decltype(d)> wide;
      constexpr hn::Rebind<Element, decltype(d)> narrow;
      const auto low = hn::PromoteTo(wide, hn::LoadU(narrow, row));
      if (!has_next) return hn::BitCast(d, low);
      const auto high = hn::PromoteTo(wide, hn::LoadU(narrow, next_row));
      return hn::BitCast(d, hn::Or(low, hn::ShiftLeft<16>(high)));
    } else {
      return hn::LoadU(d, row);
    }
  }

  // `count` stored rows, into panels of `Width` columns; the last may be narrower.
  template <std::size_t Width>
  static void pack(MatrixProduct::Operand from, std::size_t first, std::size_t count,
                   std::size_t columns, float* packed) {
    const std::size_t depth = divide_up(count, per_cell);
    for (std::size_t k = 0; k < depth; ++k) {
      const Element* row =
          static_cast<const Element*>(from.data) + (first + k * per_cell) * from.stride;
      const bool has_next = k * per_cell + 1 < count;
      for (std::size_t column = 0; column < columns; column += Width) {
        const std::size_t width = smaller(Width, columns - column);
        float* to = packed + column * depth + k * width;
        for (std::size_t i = column; i < column + width; i += lanes, to += lanes)
          hn::Store(cells_of(row + i, row + from.stride + i, has_next), d, to);
      }
    }
  }

  static void pack_transposed(const MatrixProduct& product, float* packed) {
    const std::size_t depth = product.inner / per_cell;
    const std::size_t stride = product.b.stride / per_cell;
    for (std::size_t column = 0; column < product.columns; column += panel) {
      const std::size_t width = smaller(panel, product.columns - column);
      const float* from = static_cast<const float*>(product.b.data) + column * stride;
      float* to = packed + column * depth;
      for (std::size_t i = 0; i < width; i += lanes) {
        for (std::size_t k = 0; k < depth; k += lanes)
          transpose(from + i * stride + k, stride, to + k * width + i, width, depth - k);
      }
    }
  }
};

class TiledMultiplier final : public BlockMultiplier {
 public:
  [[nodiscard]] std::string description() const override {
    return selected_simd_target() == "scalar" ? "plain loops"
                                              : "own tiles " + selected_simd_target();
  }
  std::size_t packed_bytes(const MatrixProduct& product) override {
    return product.inner * product.columns * size_of(operand_type(product.arithmetic));
  }
  void pack_b(const MatrixProduct& product, void* packed) override {
    with_tiles(product, [&](auto tiles) { tiles.pack_b(product, static_cast<float*>(packed)); });
  }
  void multiply_packed(const MatrixProduct& product) override {
    with_tiles(product, [&](auto tiles) { tiles.multiply_packed(product); });
  }
  void multiply(const MatrixProduct& product) override {
    with_tiles(product, [&](auto tiles) { tiles.multiply_transposed(product, room_); });
  }

 private:
  template <class Use>
  static void with_tiles(const MatrixProduct& product, const Use& use) {
    if (product.arithmetic != Arithmetic::bf16) {
      use(Tiles<false>());
    } else if constexpr (has_pairs) {
      use(Tiles<true>());
    } else {
      throw std::invalid_argument("bf16 tiles need AVX-512");
    }
  }

  HostArray<float> room_;
};

}  // namespace

BlockMultiplier* new_tiled_multiplier() { return new TiledMultiplier; }

}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {

HWY_EXPORT(new_tiled_multiplier);

std::unique_ptr<BlockMultiplier> make_tiled_multiplier() {
  return std::unique_ptr<BlockMultiplier>(HWY_DYNAMIC_DISPATCH(new_tiled_multiplier)());
}

}  // namespace shakedown
#endif
