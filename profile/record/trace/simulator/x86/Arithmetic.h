// The results and flags of the common integer instructions.
//
// These functions work out every alternative and then pick one, since a branch
// on the kind of instruction would often be mispredicted.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_ARITHMETIC_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_ARITHMETIC_H

#include <cstdint>

namespace hotweave::x86 {

/// The last two leave the carry flag alone.
enum Operation : uint8_t { And, Or, Xor, Add, Subtract, Increment, Decrement };
enum Direction : uint8_t { Leftwards, Rightwards, RightwardsSigned };
enum Extension : uint8_t { WithZeros, SignTo32Bits, SignTo64Bits };

/// Their places in the Flags slot.
enum FlagBit : unsigned {
  OverflowFlag = 0,
  CarryFlag = 8,
  AlwaysSetFlag = 9,
  ParityFlag = 10,
  AdjustFlag = 12,
  ZeroFlag = 14,
  SignFlag = 15,
};

struct Computed {
  uint64_t Value, Flags;
};

/// The bits of a word that an operand of this many bytes leaves unused. With
/// operands shifted left by as many, one 64-bit operation serves every width.
constexpr unsigned spareBits(unsigned Width) { return 64 - 8 * Width; }

/// \p Top is the result, shifted left by \p Spare.
inline Computed withFlags(uint64_t Top, unsigned Spare, uint64_t Carry,
                          uint64_t Overflow) {
  uint64_t Value = Top >> Spare;
  uint64_t IsEven = !__builtin_parity(Value & 0xff);
  return {Value, Overflow << OverflowFlag | Carry << CarryFlag |
                     1 << AlwaysSetFlag | IsEven << ParityFlag |
                     uint64_t(Top == 0) << ZeroFlag | Top >> 63 << SignFlag};
}

inline Computed compute(uint8_t Which, uint64_t Left, uint64_t Right,
                        unsigned Width, uint64_t FormerFlags) {
  unsigned Spare = spareBits(Width);
  uint64_t A = Left << Spare, B = Right << Spare;
  uint64_t Sum = A + B, Difference = A - B;
  uint64_t Kept = FormerFlags >> CarryFlag & 1;
  uint64_t SumOverflows = ((A ^ Sum) & (B ^ Sum)) >> 63;
  uint64_t DifferenceOverflows = ((A ^ B) & (A ^ Difference)) >> 63;
  const uint64_t Tops[] = {A & B,      A | B, A ^ B,     Sum,
                           Difference, Sum,   Difference};
  uint64_t Carries = uint64_t(Sum < A) << Add | uint64_t(A < B) << Subtract |
                     Kept * (1 << Increment | 1 << Decrement);
  uint64_t Overflows = SumOverflows * (1 << Add | 1 << Increment) |
                       DifferenceOverflows * (1 << Subtract | 1 << Decrement);
  Computed Result = withFlags(Tops[Which], Spare, Carries >> Which & 1,
                              Overflows >> Which & 1);
  uint64_t Adjusts = (Left ^ Right ^ Result.Value) >> 4 & (Which >= Add);
  Result.Flags |= Adjusts << AdjustFlag;
  return Result;
}

/// \p Count is at least 1, and less than the width in bits. The overflow flag
/// is defined only for a count of 1.
inline Computed shift(uint8_t Which, uint64_t Value, unsigned Count,
                      unsigned Width) {
  unsigned Spare = spareBits(Width);
  uint64_t Top = Value << Spare;
  const uint64_t Tops[] = {Top << Count, Top >> Count,
                           uint64_t(int64_t(Top) >> Count)};
  uint64_t Shifted = Tops[Which] >> Spare << Spare;
  unsigned LastOut = Which == Leftwards ? 64 - Count : Spare + Count - 1;
  return withFlags(Shifted, Spare, Top >> LastOut & 1, (Top ^ Shifted) >> 63);
}

inline uint64_t extend(uint8_t Which, uint64_t Value, unsigned Width) {
  unsigned Spare = spareBits(Width);
  uint64_t Signed = int64_t(Value << Spare) >> Spare;
  const uint64_t Results[] = {Value << Spare >> Spare, uint32_t(Signed),
                              Signed};
  return Results[Which];
}

/// Conditions come in pairs, of which the odd one is the opposite of the even.
inline bool holds(unsigned Condition, uint64_t Flags) {
  auto Flag = [&](FlagBit Bit) -> unsigned { return Flags >> Bit & 1; };
  unsigned Carry = Flag(CarryFlag), IsZero = Flag(ZeroFlag);
  unsigned Less = Flag(SignFlag) ^ Flag(OverflowFlag);
  const unsigned Even[] = {
      Flag(OverflowFlag), Carry, IsZero,       Carry | IsZero, Flag(SignFlag),
      Flag(ParityFlag),   Less,  Less | IsZero};
  return Even[Condition / 2] != Condition % 2;
}

} // namespace hotweave::x86

#endif
