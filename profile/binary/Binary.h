// A linked ELF program or library: its code, and its functions by address and
// by the names that BOLT's profiles give them.

#ifndef HOTWEAVE_PROFILE_BINARY_BINARY_H
#define HOTWEAVE_PROFILE_BINARY_BINARY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>

namespace llvm::object {
class ELFObjectFileBase;
} // namespace llvm::object

namespace hotweave {

struct FunctionSymbol {
  llvm::StringRef Name;
  /// The preceding STT_FILE symbol of a local; else empty.
  llvm::StringRef File;
  /// `name`, `name/N` for a local, or `name@PLT`.
  std::string ProfileName;
  uint64_t Address = 0;
  uint64_t Size = 0;
  /// Whether it is local in the linked file. The linker makes hidden symbols
  /// local.
  bool IsLocal = false;
  bool IsPltStub = false;
};

/// The part of a PT_LOAD segment that is stored in the file.
struct Segment {
  uint64_t Address = 0;
  uint64_t FileOffset = 0;
  uint64_t Size = 0;
  bool IsExecutable = false;
};

/// A profile is refused unless this share of its counts fits the binary.
constexpr double MinShareMatched = 0.5;

struct BinaryOptions {
  /// The separate debug file. If this is empty, the usual places are searched.
  std::string DebugPath;
  /// Read it instead of mapping it, so that it may be rewritten meanwhile.
  bool Copy = false;
  /// For a running process's executable: its path as that process knows it, and
  /// the folder that is that process's root.
  std::string Name, Root;
};

class Binary {
public:
  /// Errors name the file.
  static llvm::Expected<std::unique_ptr<Binary>>
  open(llvm::StringRef Path, const BinaryOptions &Options = {});
  ~Binary();

  llvm::StringRef path() const;
  /// Empty unless its symbols come from a separate file.
  llvm::StringRef debugPath() const;
  /// Names a debug file that the binary needs, but that is missing, damaged or
  /// of another build. Empty if there is no such file.
  llvm::StringRef debugFileProblem() const;
  /// Lower-case hexadecimal; empty if there is none.
  llvm::StringRef buildId() const;
  /// The file with the symbols and the block map: the debug file, if any.
  const llvm::object::ELFObjectFileBase &object() const;
  /// The file with the code.
  const llvm::object::ELFObjectFileBase &codeObject() const;

  llvm::ArrayRef<Segment> segments() const;
  bool isPositionIndependent() const;
  /// Without a symbol table, only exported functions are known.
  bool isStripped() const;
  bool hasBlockMap() const;

  /// Sorted by address, then name. Aliases are adjacent and equal in size. A
  /// symbol without a size reaches to the next one, and is left out if another
  /// at its address has a size.
  llvm::ArrayRef<FunctionSymbol> symbols() const;
  /// Every name of the function that covers \p Address; empty if none does.
  llvm::ArrayRef<FunctionSymbol> symbolsAt(uint64_t Address) const;
  /// Takes `name`, `name/N`, `name/file/N` and `name@PLT`, exactly.
  const FunctionSymbol *findByProfileName(llvm::StringRef Name) const;

  /// The code from \p Address to its segment's end; empty outside any.
  llvm::ArrayRef<uint8_t> codeAt(uint64_t Address) const;
  /// The same for a segment of any kind.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t Address) const;

private:
  Binary();
  struct Contents;
  std::unique_ptr<Contents> Data;
};

/// Whether a profile's name stands for a PLT stub, or for BOLT's stand-in for
/// one. Counts there belong to no function of the binary.
bool isStubName(llvm::StringRef ProfileName);

/// Fails for a stripped binary, and gives its debugFileProblem.
llvm::Error checkHasSymbols(const Binary &File);

} // namespace hotweave

#endif
