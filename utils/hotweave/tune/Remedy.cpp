#include "utils/hotweave/tune/Remedy.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/FolderSettings.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

/// In the order of Remedy. Each that is not an allocator is also the name of a
/// setting.
static constexpr StringLiteral Names[] = {
    "mimalloc", "tcmalloc", "jemalloc", "static-c++", "huge-heap", "huge-code"};

StringRef nameOf(Remedy Which) { return Names[static_cast<size_t>(Which)]; }

bool isAllocator(Remedy Which) { return is_contained(Allocators, Which); }

std::optional<Remedy> allocatorIn(const Remedies &Chosen) {
  auto Found = find_if(Chosen, isAllocator);
  return Found == Chosen.end() ? std::nullopt : std::optional(*Found);
}

std::string namesOf(const Remedies &Chosen) {
  return join(map_range(Chosen, nameOf), ",");
}

Expected<Remedies> parseRemedies(StringRef Text) {
  SmallVector<StringRef> Given;
  SplitString(Text, Given, ", ");
  Remedies Chosen;
  for (StringRef Name : Given) {
    const StringLiteral *Found = find(Names, Name.lower());
    if (Found == std::end(Names))
      return failure("'" + Name + "' is no remedy; there are " +
                     join(ArrayRef(Names), ", "));
    Chosen.insert(static_cast<Remedy>(Found - Names));
  }
  if (count_if(Chosen, isAllocator) > 1)
    return failure("a program can have only one allocator");
  return Chosen;
}

Remedies remediesFor(const FolderSettings &Settings, StringRef Program) {
  Remedies Chosen;
  for (auto [Number, Name] : enumerate(Names)) {
    auto Which = static_cast<Remedy>(Number);
    if (isAllocator(Which) ? Settings.get("allocator", Program) == Name
                           : Settings.get(Name, Program) == "yes")
      Chosen.insert(Which);
  }
  return Chosen;
}

void remember(FolderSettings &Settings, StringRef Program,
              const Remedies &Chosen) {
  std::optional<Remedy> Allocator = allocatorIn(Chosen);
  Settings.set("allocator", Allocator ? nameOf(*Allocator) : "system", Program);
  for (auto [Number, Name] : enumerate(Names))
    if (auto Which = static_cast<Remedy>(Number); !isAllocator(Which))
      Settings.set(Name, Chosen.count(Which) ? "yes" : "no", Program);
}

} // namespace hotweave
