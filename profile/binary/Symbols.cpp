#include "profile/binary/Symbols.h"
#include "profile/binary/Targets.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {
namespace {

/// A symbol of any kind. Data symbols are read too, because BOLT counts them
/// when it numbers local symbols.
struct Candidate {
  FunctionSymbol Symbol;
  /// `name/file/N`, or empty.
  std::string NameWithFile;
  uint64_t SectionEnd = 0;
  bool IsTypedFunction = false;
  bool IsCode = false;
  /// A function without instructions, such as one whose whole body is
  /// unreachable. It has the next function's address, but is no alias of it.
  bool IsEmpty = false;
};

} // namespace

static Error readSymbols(const ELFObjectFileBase &Object,
                         std::vector<Candidate> &Found) {
  auto Table = Object.symbols().empty() ? Object.getDynamicSymbolIterators()
                                        : Object.symbols();
  StringRef File;
  for (ELFSymbolRef Entry : Table) {
    Candidate Next;
    FunctionSymbol &Symbol = Next.Symbol;
    uint8_t Type = Entry.getELFType();
    if (Type == ELF::STT_SECTION)
      continue;
    if (Error Cause = Entry.getName().moveInto(Symbol.Name))
      return Cause;
    if (Type == ELF::STT_FILE) {
      File = Symbol.Name;
      continue;
    }
    Expected<section_iterator> Where = Entry.getSection();
    if (!Where)
      return Where.takeError();
    if (*Where == Object.section_end() || Symbol.Name.empty())
      continue;
    ELFSectionRef Section = **Where;
    if (!(Section.getFlags() & ELF::SHF_ALLOC))
      continue;
    if (Error Cause = Entry.getAddress().moveInto(Symbol.Address))
      return Cause;

    Symbol.Size = Entry.getSize();
    Symbol.IsLocal = Entry.getBinding() == ELF::STB_LOCAL;
    if (Symbol.IsLocal)
      Symbol.File = File;
    Next.SectionEnd = Section.getAddress() + Section.getSize();
    Next.IsTypedFunction = Type == ELF::STT_FUNC || Type == ELF::STT_GNU_IFUNC;
    // Assembly often leaves functions untyped; `$x` and `$d` are Arm's markers.
    bool IsLabel = Type == ELF::STT_NOTYPE && !Symbol.Name.starts_with("$") &&
                   !Symbol.Name.starts_with(".L");
    Next.IsCode = Section.isText() && (Next.IsTypedFunction || IsLabel) &&
                  Symbol.Address >= Section.getAddress() &&
                  Symbol.Address < Next.SectionEnd;
    Found.push_back(std::move(Next));
  }
  return Error::success();
}

static Error readPltStubs(const ELFObjectFileBase &Object,
                          std::vector<Candidate> &Found) {
  Triple Machine = Object.makeTriple();
  const Target *Description = findTarget(Machine);
  if (!Description)
    return Error::success();
  std::unique_ptr<MCSubtargetInfo> Subtarget(
      Description->createMCSubtargetInfo(Machine, "", ""));
  for (const ELFPltEntry &Entry : Object.getPltEntries(*Subtarget)) {
    if (!Entry.Symbol)
      continue;
    Candidate Next;
    if (Error Cause = SymbolRef(*Entry.Symbol, &Object)
                          .getName()
                          .moveInto(Next.Symbol.Name))
      return Cause;
    for (ELFSectionRef Section : Object.sections()) {
      uint64_t Offset = Entry.Address - Section.getAddress();
      if (!Section.isText() || Offset >= Section.getSize())
        continue;
      // LLVM reports the jump, which a stub may precede with `endbr64`.
      Next.Symbol.Address = Entry.Address - Offset % 8;
      Next.SectionEnd = Section.getAddress() + Section.getSize();
      Next.Symbol.IsPltStub = Next.IsTypedFunction = Next.IsCode = true;
    }
    Found.push_back(std::move(Next));
  }
  return Error::success();
}

/// BOLT numbers local symbols from 1 in address order. It keeps one count for
/// each name (`name/N`), and another for each name and file (`name/file/N`).
static void assignProfileNames(std::vector<Candidate> &ByAddress) {
  StringMap<unsigned> Uses;
  auto Numbered = [&](const std::string &Name) {
    return Name + "/" + std::to_string(++Uses[Name]);
  };
  for (Candidate &Next : ByAddress) {
    FunctionSymbol &Symbol = Next.Symbol;
    std::string Name = Symbol.Name.str();
    if (Symbol.IsPltStub) {
      Symbol.ProfileName = Name + "@PLT";
    } else if (!Symbol.IsLocal) {
      Symbol.ProfileName = std::move(Name);
    } else {
      Symbol.ProfileName = Numbered(Name);
      if (Next.IsTypedFunction && !Symbol.File.empty())
        Next.NameWithFile = Numbered(Name + "/" + Symbol.File.str());
    }
  }
}

/// Drops labels at or inside a function, and gives aliases one size.
static std::vector<Candidate> settleExtents(std::vector<Candidate> Code) {
  std::vector<Candidate> Kept;
  uint64_t CoveredEnd = 0;
  for (auto First = Code.begin(), Last = First; First != Code.end();
       First = Last) {
    uint64_t Address = First->Symbol.Address, Size = 0;
    for (; Last != Code.end() && Last->Symbol.Address == Address; ++Last)
      Size = std::max(Size, Last->Symbol.Size);
    if (Address < CoveredEnd)
      continue;
    uint64_t Room = First->SectionEnd - Address;
    bool HasSize = Size != 0;
    if (!HasSize)
      Size = Last == Code.end() ? Room : Last->Symbol.Address - Address;
    Size = std::min(Size, Room);
    CoveredEnd = Address + Size;

    bool HasTypedName = First->IsTypedFunction;
    for (Candidate &Alias : make_range(First, Last)) {
      if (HasTypedName && !Alias.IsTypedFunction && Alias.Symbol.Size == 0)
        continue;
      Alias.IsEmpty =
          HasSize && Alias.Symbol.Size == 0 && !Alias.Symbol.IsPltStub;
      Alias.Symbol.Size = Size;
      Kept.push_back(std::move(Alias));
    }
  }
  return Kept;
}

/// The symbol table gives each version of a symbol (`f@V1`, `f@@V2`) the same
/// global name. A function that has a name of its own goes by that instead, and
/// the others are told apart as `f`, `f@2` and so on.
static void separateVersions(std::vector<Candidate> &Code) {
  auto IsGlobal = [](const FunctionSymbol &Symbol) {
    return !Symbol.IsLocal && !Symbol.IsPltStub;
  };
  StringMap<unsigned> Versions;
  for (const Candidate &Next : Code)
    Versions[Next.Symbol.Name] += IsGlobal(Next.Symbol);
  auto IsVersion = [&](const Candidate &Next) {
    return IsGlobal(Next.Symbol) && Versions[Next.Symbol.Name] > 1;
  };
  DenseSet<uint64_t> HasOwnName;
  for (const Candidate &Next : Code)
    if (!IsVersion(Next) && !Next.IsEmpty)
      HasOwnName.insert(Next.Symbol.Address);
  erase_if(Code, [&](const Candidate &Next) {
    return IsVersion(Next) && HasOwnName.contains(Next.Symbol.Address);
  });
  StringMap<unsigned> Uses;
  for (Candidate &Next : Code)
    if (IsVersion(Next) && ++Uses[Next.Symbol.Name] > 1)
      Next.Symbol.ProfileName += "@" + std::to_string(Uses[Next.Symbol.Name]);
}

Expected<FunctionTable> readFunctions(const ELFObjectFileBase &Program,
                                      const ELFObjectFileBase &Described) {
  std::vector<Candidate> Found;
  if (Error Cause = readSymbols(Described, Found))
    return Cause;
  if (Error Cause = readPltStubs(Program, Found))
    return Cause;
  stable_sort(Found, [](const Candidate &A, const Candidate &B) {
    return std::pair(A.Symbol.Address, !A.IsTypedFunction) <
           std::pair(B.Symbol.Address, !B.IsTypedFunction);
  });
  assignProfileNames(Found);
  erase_if(Found, [](const Candidate &Next) { return !Next.IsCode; });
  Found = settleExtents(std::move(Found));
  separateVersions(Found);
  stable_sort(Found, [](const Candidate &A, const Candidate &B) {
    return std::tie(A.Symbol.Address, A.IsEmpty, A.Symbol.Name) <
           std::tie(B.Symbol.Address, B.IsEmpty, B.Symbol.Name);
  });

  FunctionTable Table;
  for (Candidate &Next : Found) {
    // BOLT may call a function by the name of an empty one at its address, so
    // that name leads to the function too.
    size_t Index = Table.Symbols.size() - (Next.IsEmpty ? 1 : 0);
    Table.ByProfileName.try_emplace(Next.Symbol.ProfileName, Index);
    if (!Next.NameWithFile.empty())
      Table.ByProfileName.try_emplace(Next.NameWithFile, Index);
    if (!Next.IsEmpty)
      Table.Symbols.push_back(std::move(Next.Symbol));
  }
  return Table;
}

} // namespace hotweave
