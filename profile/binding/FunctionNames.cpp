#include "profile/binding/FunctionNames.h"
#include "profile/support/Sorting.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// A global goes by its ProfileName, which also tells apart the versions of a
/// versioned symbol.
static StringRef stableNameOf(const FunctionSymbol &Symbol) {
  return stableName(Symbol.IsLocal ? Symbol.Name
                                   : StringRef(Symbol.ProfileName));
}

FunctionNames::FunctionNames(const BlockMap &Map) : Map(Map) {
  for (auto [Position, Function] : enumerate(Map.functions()))
    for (const FunctionSymbol &Symbol : Function.Symbols)
      Index.add(stableNameOf(Symbol), {Position, &Symbol});
}

StringRef FunctionNames::sourceOf(const Bearer &Named) const {
  const PlacedFunction &Function = Map.functions()[Named.Function];
  StringRef File = Named.Symbol->File;
  if (!Function.Note)
    return File;
  // After identical code folding, several symbols share an address, and the
  // note there describes only one of them.
  StringRef Noted = Function.Note->Source;
  bool IsOwnNote = Function.Symbols.size() == 1 || File.empty() ||
                   pathEnd(File, 1) == pathEnd(Noted, 1);
  return IsOwnNote ? Noted : File;
}

FunctionName FunctionNames::nameOf(const Bearer &Named) const {
  FunctionName Name{stableNameOf(*Named.Symbol).str(), ""};
  ArrayRef<Bearer> Namesakes = Index.named(Name.Name);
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
  if (any_of(Index.named(Named.Name.Name),
             [&](const Bearer &Other) { return Other.Function != Function; }))
    Named.Flags |= FunctionProfile::SharesName;
  return Named;
}

} // namespace hotweave
