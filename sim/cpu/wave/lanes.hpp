#pragma once
// A vector register of floats, for the instruction set that RFSIM_LANES names: 16 for AVX-512, 8 for AVX2.

#include <immintrin.h>

#include <array>

#include "geometry/kernel/portable.hpp"

namespace rfsim::RFSIM_WAVE {

inline constexpr int kLanes = RFSIM_LANES;

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
/// One bit for each lane.
using Lanes = uint32_t;

/// Heads a statement that the compiler is to run for all values of `lane` at once.
#define RFSIM_EACH_LANE _Pragma("omp simd simdlen(kLanes)") for (int lane = 0; lane < kLanes; ++lane)

RF_HD Floats all(float value) {
  return value - Floats{};
}
RF_HD Ints all(int32_t value) {
  return value + Ints{};
}
RF_HD Lanes first_lanes(int count) {
  return (1U << count) - 1;
}
RF_HD int first_of(Lanes lanes) {
  return __builtin_ctz(lanes);
}
RF_HD int count_of(Lanes lanes) {
  return __builtin_popcount(lanes);
}

#if RFSIM_LANES == 16

RF_HD Floats fused(Floats a, Floats b, Floats c) {
  return _mm512_fmadd_ps(a, b, c);
}
RF_HD Floats square_root(Floats a) {
  return _mm512_maskz_sqrt_ps(0xFFFF, a);
}
RF_HD Floats smaller(Floats a, Floats b) {
  return _mm512_maskz_min_ps(0xFFFF, a, b);
}
RF_HD Floats larger(Floats a, Floats b) {
  return _mm512_maskz_max_ps(0xFFFF, a, b);
}
RF_HD Lanes at_most(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}
RF_HD Lanes below(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}
RF_HD Lanes below(Ints a, Ints b) {
  return _mm512_cmplt_epi32_mask(__m512i(a), __m512i(b));
}
RF_HD Lanes equal(Ints a, Ints b) {
  return _mm512_cmpeq_epi32_mask(__m512i(a), __m512i(b));
}
RF_HD Floats select(Lanes lanes, Floats chosen, Floats others) {
  return _mm512_mask_mov_ps(others, lanes, chosen);
}
RF_HD Floats permuted(Floats values, Ints from) {
  return _mm512_maskz_permutexvar_ps(0xFFFF, __m512i(from), values);
}

RF_HD Ints lane_numbers() {
  return Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}
/// The numbers of some lanes in order, and then the first again.
RF_HD Ints numbers_of(Lanes lanes) {
  return Ints(_mm512_mask_compress_epi32(__m512i(all(first_of(lanes))), lanes, __m512i(lane_numbers())));
}
/// The even or the odd lanes of one vector, followed by those of another.
template <int Odd>
RF_HD Floats every_other(Floats a, Floats b) {
  return _mm512_permutex2var_ps(a, __m512i(2 * lane_numbers() + Odd), b);
}

#else

RF_HD Floats fused(Floats a, Floats b, Floats c) {
  return _mm256_fmadd_ps(a, b, c);
}
RF_HD Floats square_root(Floats a) {
  return _mm256_sqrt_ps(a);
}
RF_HD Floats smaller(Floats a, Floats b) {
  return _mm256_min_ps(a, b);
}
RF_HD Floats larger(Floats a, Floats b) {
  return _mm256_max_ps(a, b);
}
RF_HD Lanes at_most(Floats a, Floats b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}
RF_HD Lanes below(Floats a, Floats b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ));
}
RF_HD Lanes below(Ints a, Ints b) {
  return _mm256_movemask_ps(Floats(_mm256_cmpgt_epi32(__m256i(b), __m256i(a))));
}
RF_HD Lanes equal(Ints a, Ints b) {
  return _mm256_movemask_ps(Floats(_mm256_cmpeq_epi32(__m256i(a), __m256i(b))));
}
RF_HD Floats permuted(Floats values, Ints from) {
  return _mm256_permutevar8x32_ps(values, __m256i(from));
}

RF_HD Ints lane_numbers() {
  return Ints{0, 1, 2, 3, 4, 5, 6, 7};
}
RF_HD Floats select(Lanes lanes, Floats chosen, Floats others) {
  return _mm256_blendv_ps(others, chosen, Floats(all(static_cast<int32_t>(lanes)) << (31 - lane_numbers())));
}
RF_HD Ints numbers_of(Lanes lanes) {
  // By mask, a byte for each number.
  static constexpr auto kTable = [] {
    std::array<uint64_t, 256> table{};
    for (uint32_t bits = 1; bits < table.size(); ++bits) {
      table[bits] = __builtin_ctz(bits) * 0x0101010101010101ULL;
      for (int lane = 7; lane >= 0; --lane) {
        if ((bits >> lane & 1) != 0) table[bits] = table[bits] << 8 | lane;
      }
    }
    return table;
  }();
  return Ints(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<int64_t>(kTable[lanes]))));
}
template <int Odd>
RF_HD Floats every_other(Floats a, Floats b) {
  return Floats(_mm256_permute4x64_pd(__m256d(_mm256_shuffle_ps(a, b, Odd != 0 ? 0xDD : 0x88)), 0xD8));
}

#endif

RF_HD Ints select(Lanes lanes, Ints chosen, Ints others) {
  return Ints(select(lanes, Floats(chosen), Floats(others)));
}

/// In every lane.
RF_HD Floats largest(Floats values) {
#pragma GCC unroll 4
  for (int step = 1; step < kLanes; step *= 2) values = larger(values, permuted(values, lane_numbers() ^ step));
  return values;
}

/// Lane i is the largest, or the smallest, of the lanes of `row(i)`.
template <bool Largest, int Count = kLanes, class Row>
RF_HD Floats extreme_of_each(Row&& row, int first = 0) {
  if constexpr (Count == 1) {
    return row(first);
  } else {
    const Floats a = extreme_of_each<Largest, Count / 2>(row, first);
    const Floats b = extreme_of_each<Largest, Count / 2>(row, first + Count / 2);
    const Floats even = every_other<0>(a, b), odd = every_other<1>(a, b);
    return Largest ? larger(even, odd) : smaller(even, odd);
  }
}

/// A vector for each lane, by axis.
struct Vectors {
  Floats axis[3];

  [[nodiscard]] RF_HD Vec3f at(int lane) const { return {axis[0][lane], axis[1][lane], axis[2][lane]}; }
  RF_HD void set(int lane, Vec3f vector) {
    axis[0][lane] = vector.x;
    axis[1][lane] = vector.y;
    axis[2][lane] = vector.z;
  }
};

}  // namespace rfsim::RFSIM_WAVE
