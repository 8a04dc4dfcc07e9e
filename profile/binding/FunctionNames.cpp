#include "profile/binding/FunctionNames.h"
#include "profile/DriftingNames.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

StringRef pathEnd(StringRef Path, unsigned Count) {
  size_t Slash = Path.size();
  for (; Count && Slash != StringRef::npos; --Count)
    Slash = Path.rfind('/', Slash);
  return Slash == StringRef::npos ? Path : Path.substr(Slash + 1);
}

unsigned commonPathEnd(StringRef A, StringRef B) {
  unsigned Alike = 0;
  while (Alike < SourceComponents &&
         pathEnd(A, Alike + 1) == pathEnd(B, Alike + 1))
    ++Alike;
  return Alike;
}

/// A global's ProfileName is its name, but tells versions of a symbol apart.
static StringRef stableNameOf(const FunctionSymbol &Symbol) {
  return stableName(Symbol.IsLocal ? Symbol.Name
                                   : StringRef(Symbol.ProfileName));
}

FunctionNames::FunctionNames(const BlockMap &Map) : Map(Map) {
  for (auto [Position, Function] : enumerate(Map.functions()))
    for (const FunctionSymbol &Symbol : Function.Symbols) {
      StringRef Name = stableNameOf(Symbol);
      Bearers[Name].push_back({Position, &Symbol});
      if (std::string Key = nameWithoutDrift(Name); Key != Name)
        Lookalikes[Key].push_back({Position, &Symbol});
    }
}

ArrayRef<FunctionNames::Bearer>
FunctionNames::lookalikesOf(StringRef Symbol) const {
  auto Found = Lookalikes.find(nameWithoutDrift(Symbol));
  if (Found == Lookalikes.end())
    return {};
  return Found->second;
}

ArrayRef<FunctionNames::Bearer>
FunctionNames::bearersOf(StringRef Symbol) const {
  auto Found = Bearers.find(stableName(Symbol));
  if (Found == Bearers.end())
    return {};
  return Found->second;
}

StringRef FunctionNames::sourceOf(const Bearer &Named) const {
  const PlacedFunction &Function = Map.functions()[Named.Function];
  StringRef File = Named.Symbol->File;
  if (!Function.Note)
    return File;
  // After identical code folding, the one note left is only one symbol's.
  StringRef Noted = Function.Note->Source;
  bool IsOwnNote = Function.Symbols.size() == 1 || File.empty() ||
                   pathEnd(File, 1) == pathEnd(Noted, 1);
  return IsOwnNote ? Noted : File;
}

FunctionName FunctionNames::nameOf(const Bearer &Named) const {
  FunctionName Name{stableNameOf(*Named.Symbol).str(), ""};
  ArrayRef<Bearer> Namesakes = bearersOf(Name.Name);
  StringRef Source = sourceOf(Named);
  for (unsigned Count = 0; Count <= SourceComponents; ++Count) {
    Name.Source = pathEnd(Source, Count);
    if (none_of(Namesakes, [&](const Bearer &Other) {
          return Other.Function != Named.Function &&
                 pathEnd(sourceOf(Other), Count) == Name.Source;
        }))
      break;
  }
  return Name;
}

template <typename T> static void sortDistinct(std::vector<T> &Values) {
  sort(Values);
  Values.erase(llvm::unique(Values), Values.end());
}

std::vector<FunctionName> FunctionNames::namesOf(size_t Function) const {
  std::vector<FunctionName> Names;
  for (const FunctionSymbol &Symbol : Map.functions()[Function].Symbols)
    Names.push_back(nameOf({Function, &Symbol}));
  sortDistinct(Names);
  return Names;
}

FunctionProfile FunctionNames::identify(size_t Function) const {
  FunctionProfile Named;
  Named.Aliases = namesOf(Function);
  Named.Name = std::move(Named.Aliases.front());
  Named.Aliases.erase(Named.Aliases.begin());
  for (const FunctionSymbol &Symbol : Map.functions()[Function].Symbols) {
    if (Symbol.Name != stableName(Symbol.Name))
      Named.Symbols.push_back(Symbol.Name.str());
    if (stableNameOf(Symbol) == Named.Name.Name)
      Named.File = pathEnd(sourceOf({Function, &Symbol}), 1);
  }
  sortDistinct(Named.Symbols);
  if (any_of(bearersOf(Named.Name.Name),
             [&](const Bearer &Other) { return Other.Function != Function; }))
    Named.Flags |= FunctionProfile::SharesName;
  return Named;
}

} // namespace hotweave
