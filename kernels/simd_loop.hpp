// For files that Highway compiles once per target. SHAKEDOWN_SIMD_LOOP has the compiler vectorise
// a loop over a formula that is shared with the device. The scalar target stays scalar.
#pragma once

#define SHAKEDOWN_PRAGMA(text) _Pragma(#text)
#define SHAKEDOWN_VECTOR_TARGET (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
// NOLINTBEGIN(bugprone-macro-parentheses): clauses are no expression
#define SHAKEDOWN_SIMD_LOOP(clauses) \
  SHAKEDOWN_PRAGMA(omp simd if (simd : SHAKEDOWN_VECTOR_TARGET) clauses)
// NOLINTEND(bugprone-macro-parentheses)
