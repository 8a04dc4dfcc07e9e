// A function's number means something only in its own file, so calls name
// their callees by position in the sum until the end.

#include "profile/formats/yaml/YamlSum.h"
#include "profile/formats/Fdata.h"
#include "profile/support/Sorting.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace hotweave {

/// A callee of FirstPosition + N is the sum's Nth entry. A file's own function
/// numbers have 32 bits, so the two cannot be confused.
static constexpr uint64_t FirstPosition = uint64_t(1) << 32;

static void keepSmallest(std::string &Kept, std::string Other) {
  if (Kept.empty() || (!Other.empty() && Other < Kept))
    Kept = std::move(Other);
}

/// Adds the parts of one input to their counterparts in the sum.
class YamlSum::Adder {
public:
  Adder(MergedYaml &Result, uint64_t Weight, StringRef File)
      : Result(Result), Weight(Weight), File(File) {}

  void addTopLevel(YamlProfile &Input, StringRef EarlierFile) {
    Earlier = EarlierFile;
    YamlHeader &Header = Result.Sum.Header, &New = Input.Header;
    keepSmallest(Header.BinaryName, std::move(New.BinaryName));
    keepSmallest(Header.BuildId, std::move(New.BuildId));
    Header.HasBranches |= New.HasBranches;
    Header.HasSamples |= New.HasSamples;
    Header.HasMemoryEvents |= New.HasMemoryEvents;
    Header.Origins.merge(New.Origins);
    Header.Events.merge(New.Events);
    Header.DepthFirstOrder = New.DepthFirstOrder;
    Header.HashFunction = New.HashFunction;
    unite(Header.Extra, New.Extra);
    unite(Result.Sum.Extra, Input.Extra);
  }

  void addFunction(Entry &Into, YamlFunction &New) {
    YamlFunction &Sum = Into.Function;
    Earlier = Into.File;
    Context = " in function '" + Sum.Name + "'";
    add(Sum.Executions, weigh(New.Executions));
    add(Sum.ExternalEntries, weigh(New.ExternalEntries));
    unite(Sum.Extra, New.Extra);
    for (YamlBlock &Block : New.Blocks)
      prepare(Block);
    combineRepeated(New.Blocks);
    combineSorted(Sum.Blocks, New.Blocks);
  }

private:
  uint64_t cap(uint64_t Count) {
    Result.Saturated |= Count > MaxFdataCount;
    return std::min(Count, MaxFdataCount);
  }
  uint64_t weigh(uint64_t Count) {
    return cap(SaturatingMultiply(Count, Weight));
  }
  void add(uint64_t &Total, uint64_t Count) { Total = cap(Total + Count); }

  void prepare(YamlBlock &Block) {
    auto PrepareList = [&](auto &Items) {
      for (auto &Item : Items) {
        Item.Count = weigh(Item.Count);
        Item.Mispredictions = weigh(Item.Mispredictions);
      }
      combineRepeated(Items);
    };
    Block.Executions = weigh(Block.Executions);
    Block.Events = weigh(Block.Events);
    PrepareList(Block.Calls);
    PrepareList(Block.Successors);
  }

  std::string between() const {
    return (Context + " differs between '" + Earlier + "' and '" + File + "'")
        .str();
  }

  void unite(ExtraKeys &Sum, ExtraKeys &New) {
    for (auto &Pair : New) {
      auto Place = lower_bound(Sum, Pair, less_first());
      if (Place == Sum.end() || Place->first != Pair.first)
        Sum.insert(Place, std::move(Pair));
      else if (Place->second != Pair.second && !Result.KeyConflict)
        Result.KeyConflict = "'" + Pair.first + "'" + between();
    }
  }

  template <class Item> void combine(Item &Sum, Item &New) {
    add(Sum.Count, New.Count);
    add(Sum.Mispredictions, New.Mispredictions);
    unite(Sum.Extra, New.Extra);
  }

  void combine(YamlBlock &Sum, YamlBlock &New) {
    bool HashDiffers = Sum.Hash != New.Hash && Sum.Hash != 0 && New.Hash != 0;
    if ((HashDiffers || Sum.Instructions != New.Instructions) &&
        !Result.BlockConflict)
      Result.BlockConflict = std::string(HashDiffers ? "'hash'" : "'insns'") +
                             " of block " + std::to_string(Sum.Id) + between();
    Sum.Hash = std::max(Sum.Hash, New.Hash);
    Sum.Instructions = std::max(Sum.Instructions, New.Instructions);
    add(Sum.Executions, New.Executions);
    add(Sum.Events, New.Events);
    combineSorted(Sum.Calls, New.Calls);
    combineSorted(Sum.Successors, New.Successors);
    unite(Sum.Extra, New.Extra);
  }

  template <class Item> static bool before(const Item &A, const Item &B) {
    return A.key() < B.key();
  }

  template <class Item> void combineRepeated(std::vector<Item> &Items) {
    sortAndFold(
        Items, [](const Item &Each) { return Each.key(); },
        [&](Item &Sum, Item &New) { combine(Sum, New); });
  }

  /// Both lists are sorted and distinct, and \p Sum stays so.
  template <class Item>
  void combineSorted(std::vector<Item> &Sum, std::vector<Item> &New) {
    if (Sum.empty())
      return Sum.swap(New);
    size_t Known = Sum.size(), I = 0;
    for (Item &Next : New) {
      while (I < Known && before(Sum[I], Next))
        ++I;
      if (I < Known && Sum[I].key() == Next.key())
        combine(Sum[I], Next);
      else
        Sum.push_back(std::move(Next));
    }
    if (Sum.size() != Known)
      sort(Sum, before<Item>);
  }

  MergedYaml &Result;
  uint64_t Weight;
  StringRef File, Earlier;
  std::string Context;
};

void YamlSum::add(YamlProfile Input, uint64_t Weight, StringRef File) {
  Adder Parts(Result, Weight, File);
  if (!FirstFile || (Result.Sum.Extra.empty() && !Input.Extra.empty()))
    FirstFile = File;
  Parts.addTopLevel(Input, *FirstFile);

  std::vector<size_t> Places;
  DenseMap<uint64_t, uint64_t> Callees = {{0, 0}};
  for (const YamlFunction &New : Input.Functions) {
    auto [Place, IsNew] = Positions.try_emplace(
        {New.Name, New.Hash, New.BlockCount}, Entries.size());
    if (IsNew)
      Entries.push_back({{New.Name, 0, New.BlockCount, New.Hash}, File});
    Places.push_back(Place->second);
    // If two functions have one number, calls to it go to "unknown".
    auto [Callee, IsFree] =
        Callees.try_emplace(New.Id, FirstPosition + Place->second);
    if (!IsFree)
      Callee->second = 0;
  }

  for (auto [New, Place] : zip_equal(Input.Functions, Places)) {
    for (YamlBlock &Block : New.Blocks)
      for (YamlCall &Site : Block.Calls)
        Site.Callee = Callees.lookup_or(Site.Callee, Site.Callee);
    Parts.addFunction(Entries[Place], New);
    New = {};
  }
}

MergedYaml YamlSum::finish() && {
  DenseSet<uint64_t> Unlisted;
  for (const Entry &Known : Entries)
    for (const YamlBlock &Block : Known.Function.Blocks)
      for (const YamlCall &Site : Block.Calls)
        if (Site.Callee < FirstPosition)
          Unlisted.insert(Site.Callee);

  std::vector<uint32_t> Ids(Entries.size());
  uint32_t LastId = 0;
  for (const auto &[Key, Place] : Positions) {
    while (Unlisted.contains(++LastId))
      ;
    Ids[Place] = LastId;
  }

  std::vector<YamlFunction> &Functions = Result.Sum.Functions;
  for (const auto &[Key, Place] : Positions) {
    YamlFunction &Function = Entries[Place].Function;
    Function.Id = Ids[Place];
    for (YamlBlock &Block : Function.Blocks) {
      for (YamlCall &Site : Block.Calls)
        if (Site.Callee >= FirstPosition)
          Site.Callee = Ids[Site.Callee - FirstPosition];
      sort(Block.Calls, [](auto &A, auto &B) { return A.key() < B.key(); });
    }
    if (!Functions.empty() && Functions.back().Name == Function.Name)
      Result.Versions.push_back(Function.Name);
    Functions.push_back(std::move(Function));
  }
  Result.Versions.erase(unique(Result.Versions), Result.Versions.end());
  return std::move(Result);
}

} // namespace hotweave
