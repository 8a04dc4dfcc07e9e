#include "profile/record/trace/simulator/x86/Recipe.h"
#include "profile/record/trace/simulator/x86/Arithmetic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace hotweave::x86 {

namespace {

/// The parts of a name like ADD32ri8: a mnemonic, the result's size in bits, a
/// letter for each operand (register, memory or immediate), and for some the
/// last operand's size in bits.
struct IntegerName {
  StringRef Mnemonic, Operands;
  unsigned Bits = 0, LastBits = 0;

  /// Fails for a name with any other suffix, such as those of APX.
  static std::optional<IntegerName> parse(StringRef Name) {
    IntegerName Parts;
    Name.consume_back("_REV");
    Parts.Mnemonic = Name.take_while(isUpper);
    Name = Name.drop_front(Parts.Mnemonic.size());
    if (Name.consumeInteger(10, Parts.Bits))
      return std::nullopt;
    Parts.Operands = Name.take_while(isLower);
    Name = Name.drop_front(Parts.Operands.size());
    if (!Name.empty() && !to_integer(Name, Parts.LastBits, 10))
      return std::nullopt;
    return Parts;
  }

  bool has(std::initializer_list<StringRef> Forms) const {
    return is_contained(Forms, Operands);
  }
  uint8_t width() const { return Bits / 8; }
};

} // namespace

static std::optional<Recipe> arithmeticRecipe(const IntegerName &Name) {
  auto Which = StringSwitch<std::optional<Operation>>(Name.Mnemonic)
                   .Cases({"AND", "TEST"}, And)
                   .Case("OR", Or)
                   .Case("XOR", Xor)
                   .Case("ADD", Add)
                   .Cases({"SUB", "CMP"}, Subtract)
                   .Case("INC", Increment)
                   .Case("DEC", Decrement)
                   .Default(std::nullopt);
  if (!Which)
    return std::nullopt;
  bool Compares = Name.Mnemonic == "TEST" || Name.Mnemonic == "CMP";
  if (Name.has({"m", "mr", "mi"}))
    return Recipe{Compares ? Action::CompareMemory : Action::ComputeInMemory,
                  *Which, Name.width()};
  if (Name.has({"r", "rr", "ri", "rm", "i"}))
    return Recipe{Action::Compute, *Which, Name.width(), Compares,
                  Name.has({"i"})};
  return std::nullopt;
}

static std::optional<Recipe> integerRecipe(const IntegerName &Name) {
  if (Name.Mnemonic == "MOV" && Name.has({"mr", "mi"}))
    return Recipe{Action::Store, 0, Name.width()};
  if (std::optional<Recipe> Found = arithmeticRecipe(Name))
    return Found;
  // A narrower result would have to be merged into its register.
  if (Name.Bits < 32)
    return std::nullopt;
  if (Name.Mnemonic == "CMOV" && Name.has({"rr", "rm"}))
    return Recipe{Action::MoveIf, 0, Name.width()};
  if (Name.LastBits != 0 && Name.has({"rr", "rm"})) {
    auto Width = uint8_t(Name.LastBits / 8);
    if (Name.Mnemonic == "MOVSX")
      return Recipe{Action::Extend,
                    Name.Bits == 64 ? SignTo64Bits : SignTo32Bits, Width};
    if (Name.Mnemonic == "MOVZX" && Name.has({"rr"}))
      return Recipe{Action::Extend, WithZeros, Width};
  }
  auto Which = StringSwitch<std::optional<Direction>>(Name.Mnemonic)
                   .Case("SHL", Leftwards)
                   .Case("SHR", Rightwards)
                   .Case("SAR", RightwardsSigned)
                   .Default(std::nullopt);
  if (Which && Name.has({"r", "ri"}))
    return Recipe{Action::Shift, *Which, Name.width()};
  return std::nullopt;
}

static Action actionFor(StringRef Name) {
  static constexpr std::pair<StringLiteral, Action> ByPrefix[] = {
      {"JCC_1", Action::JumpIf},
      {"JCC_4", Action::JumpIf},
      {"JRCXZ", Action::JumpIfCountIsZero},
      {"JMP_1", Action::Jump},
      {"JMP_4", Action::Jump},
      {"JMP64", Action::Jump},
      {"CALL64", Action::Call},
      {"RET64", Action::Return},
      {"PUSH64", Action::Push},
      {"POP64rmm", Action::Refuse},
      {"POP64r", Action::Pop},
      {"LEAVE64", Action::Leave},
      {"LEA64r", Action::LoadAddress},
      {"LEA64_32r", Action::LoadAddress},
      {"LEA", Action::Refuse},
      {"MOV64rr", Action::LoadAddress},
      {"MOV32rr", Action::LoadAddress},
      {"MOV32ri", Action::LoadAddress},
      {"MOV64ri32", Action::LoadAddress},
      {"MOV64ri", Action::LoadWideConstant},
      {"SETCCr", Action::SetIf},
      {"MOV64rm", Action::Load},
      {"MOV32rm", Action::Load},
      {"MOVZX32rm", Action::Load},
      {"SYSCALL", Action::SystemCall},
      {"XSAVE", Action::Skip},
      {"XRSTOR", Action::RestoreVectors},
      {"PAUSE", Action::Pause}};
  for (auto [Prefix, Does] : ByPrefix)
    if (Name.starts_with(Prefix))
      return Does;
  if (is_contained({"MOVSB", "MOVSW", "MOVSL", "MOVSQ"}, Name))
    return Action::MoveString;
  if (Name.starts_with("STOS"))
    return Action::StoreString;
  if (startsWithAny(Name, {"NOOP", "ENDBR", "PREFETCH", "RDSSP", "LFENCE",
                           "MFENCE", "SFENCE", "CLD", "WAIT"}))
    return Action::Skip;
  // These raise a signal, or enter the kernel and may return elsewhere.
  if (Name.ends_with("_PREFIX") ||
      startsWithAny(Name, {"INT", "SYS", "TRAP", "UD", "HLT"}))
    return Action::Trap;
  return Action::Native;
}

static uint8_t elementSize(char Suffix) {
  switch (Suffix) {
  case 'B':
    return 1;
  case 'W':
    return 2;
  case 'L':
    return 4;
  default:
    return 8;
  }
}

Recipe recipeFor(StringRef OpcodeName) {
  if (std::optional<IntegerName> Parts = IntegerName::parse(OpcodeName))
    if (std::optional<Recipe> Found = integerRecipe(*Parts))
      return *Found;
  Action Does = actionFor(OpcodeName);
  if (Does == Action::MoveString || Does == Action::StoreString)
    return {Does, 0, elementSize(OpcodeName.back())};
  return {Does};
}

} // namespace hotweave::x86
