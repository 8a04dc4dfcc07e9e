// Keeping the lowest position makes the table independent of reading order.

#include "profile/merge/Traits.h"

using namespace llvm;

namespace hotweave {

void TraitTable::note(Trait Which, const Twine &Value, size_t Input) {
  size_t &Earliest = Seen[Which].try_emplace(Value.str(), Input).first->second;
  Earliest = std::min(Earliest, Input);
}

void TraitTable::add(const TraitTable &Other, size_t FirstInput) {
  for (const auto &[Which, Values] : Other.Seen)
    for (const auto &[Value, Input] : Values)
      note(Which, Value, FirstInput + Input);
}

std::optional<size_t> TraitTable::find(Trait Which, StringRef Value) const {
  if (!isKnown(Which))
    return std::nullopt;
  const auto &Values = Seen.at(Which);
  auto Found = Values.find(Value);
  return Found == Values.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<std::string>
TraitTable::conflict(Trait Which, ArrayRef<MergeInput> Inputs) const {
  if (!isKnown(Which) || Seen.at(Which).size() < 2)
    return std::nullopt;
  std::vector<std::pair<size_t, std::string>> ByInput;
  for (const auto &[Value, Input] : Seen.at(Which))
    ByInput.emplace_back(Input, Value);
  sort(ByInput);
  auto Describe = [&](size_t I) {
    return "'" + Inputs[ByInput[I].first].Path + "' has " + ByInput[I].second;
  };
  return Describe(0) + " but " + Describe(1);
}

} // namespace hotweave
