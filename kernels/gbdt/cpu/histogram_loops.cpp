#include "kernels/gbdt/cpu/histogram_loops.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/simd_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gbdt/cpu/histogram_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::gbdt::cpu::HWY_NAMESPACE {

void pack_gradients(std::span<const RowGradient> rows, std::int64_t* packed) {
  const RowGradient* list = rows.data();
  const std::size_t count = rows.size();
  SHAKEDOWN_SIMD_LOOP()
  for (std::size_t i = 0; i < count; ++i) packed[i] = packed_of(list[i].word);
}

// Moves a table of pairs into the tables of its two features.
void fold_pair_table(Column first, Column second, std::int64_t* pair_table) {
  for (std::size_t a = 0; a < first.code_count; ++a) {
    std::int64_t* line = pair_table + a * second.code_count;
    std::int64_t total = 0;
    SHAKEDOWN_SIMD_LOOP(reduction(+ : total))
    for (std::size_t b = 0; b < second.code_count; ++b) {
      total += line[b];
      second.sums[b] += line[b];
      line[b] = 0;
    }
    first.sums[a] += total;
  }
}

void add_column_pair(Column first, Column second, std::span<const std::int64_t> gradients,
                     std::int64_t* pair_table) {
  constexpr std::size_t stretch = 256;
  const auto width = static_cast<std::uint16_t>(second.code_count);
  alignas(64) std::uint16_t pairs[stretch];
  for (std::size_t begin = 0; begin < gradients.size(); begin += stretch) {
    const std::size_t count = std::min(stretch, gradients.size() - begin);
    const std::uint8_t* a = first.codes + begin;
    const std::uint8_t* b = second.codes + begin;
    for (std::size_t line = 0; line < stretch; line += 64) {
      __builtin_prefetch(a + 2 * stretch + line);
      __builtin_prefetch(b + 2 * stretch + line);
    }
    SHAKEDOWN_SIMD_LOOP()
    for (std::size_t i = 0; i < count; ++i) {
      pairs[i] = static_cast<std::uint16_t>(a[i] * width + b[i]);
    }
    const std::int64_t* added = gradients.data() + begin;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) pair_table[pairs[i]] += added[i];
  }
  fold_pair_table(first, second, pair_table);
}

}  // namespace shakedown::gbdt::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::gbdt::cpu {
namespace {

constexpr std::array<std::size_t, 6> strides{8, 24, 40, 72, 136, 264};

// With a constant stride, each addition is one instruction. A pass covers one cache line of a row
// or less, which keeps the part of the table that is in use near the size of the L1 cache.
template <std::size_t Stride>
void add_rows_with_stride(std::int64_t* sums, const std::uint8_t* codes, std::size_t row_stride,
                          std::size_t features, std::span<const RowGradient> rows) {
  constexpr std::size_t pass_features = Stride <= 72 ? 64 : 32;
  constexpr std::size_t tile_rows = 2048;
  constexpr std::size_t ahead = 32;
  for (std::size_t tile = 0; tile < rows.size(); tile += tile_rows) {
    const RowGradient* begin = rows.data() + tile;
    const RowGradient* end = begin + std::min(tile_rows, rows.size() - tile);
    for (std::size_t first = 0; first < features; first += pass_features) {
      const std::size_t width = std::min(pass_features, features - first);
      for (std::size_t i = 0; i < ahead; ++i) {
        __builtin_prefetch(codes + first + begin[i].row * row_stride);
      }
      for (const RowGradient* entry = begin; entry != end; ++entry) {
        __builtin_prefetch(codes + first + entry[ahead].row * row_stride);
        const std::uint8_t* code = codes + first + entry->row * row_stride;
        const std::uint8_t* last = code + width;
        const std::int64_t added = packed_of(entry->word);
        for (std::int64_t* table = sums + first * Stride; code < last; code += 4) {
          table[code[0]] += added;
          table[Stride + code[1]] += added;
          table[2 * Stride + code[2]] += added;
          table[3 * Stride + code[3]] += added;
          table += 4 * Stride;
        }
      }
    }
  }
}

// Columns go several at a time: runs of one code in a single column would wait for each other.
template <std::size_t Count>
void add_columns_together(const Column* columns, std::span<const std::int64_t> gradients) {
  std::array<Column, Count> held{};
  std::copy_n(columns, Count, held.begin());
  for (std::size_t row = 0; row < gradients.size(); ++row) {
    const std::int64_t added = gradients[row];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) held[i].sums[held[i].codes[row]] += added;
  }
}

}  // namespace

HWY_EXPORT(pack_gradients);
HWY_EXPORT(add_column_pair);

std::size_t table_stride(std::size_t codes) { return *std::ranges::lower_bound(strides, codes); }

void add_rows(Table table, const std::uint8_t* codes, std::size_t row_stride, std::size_t features,
              std::span<const RowGradient> rows) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    ((table.stride == strides[Index]
          ? add_rows_with_stride<strides[Index]>(table.sums, codes, row_stride, features, rows)
          : void()),
     ...);
  }(std::make_index_sequence<strides.size()>());
}

void pack_gradients(std::span<const RowGradient> rows, std::int64_t* packed) {
  HWY_DYNAMIC_DISPATCH(pack_gradients)(rows, packed);
}

void add_columns(std::span<const Column> columns, std::span<const std::int64_t> gradients) {
  std::size_t done = 0;
  for (; done + 4 <= columns.size(); done += 4) add_columns_together<4>(&columns[done], gradients);
  for (; done < columns.size(); ++done) add_columns_together<1>(&columns[done], gradients);
}

void add_column_pair(Column first, Column second, std::span<const std::int64_t> gradients,
                     std::int64_t* pair_table) {
  HWY_DYNAMIC_DISPATCH(add_column_pair)(first, second, gradients, pair_table);
}

}  // namespace shakedown::gbdt::cpu
#endif
