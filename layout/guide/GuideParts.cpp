#include "layout/guide/GuideParts.h"
#include "profile/SameFunction.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"

using namespace llvm;

namespace hotweave {

GuideParts::GuideParts(const GuideCounts &Whole) : Whole(Whole) {
  for (const auto &[Key, Function] : Whole.Functions)
    if (Function.Origin.Name.empty())
      Nameless.push_back(Key);
}

GuideCounts GuideParts::cut(ArrayRef<StringRef> Symbols) const {
  GuideCounts Part;
  Part.Totals = Whole.Totals;
  Part.HotCount = Whole.HotCount;
  Part.Scale = Whole.Scale;
  Part.Hash = Whole.Hash;
  std::vector<uint64_t> Keys = Nameless;
  for (StringRef Symbol : Symbols) {
    std::string Name = nameWithoutDrift(Symbol);
    if (Whole.TargetNames.contains(Name))
      Part.TargetNames.insert(Name);
    if (auto Found = Whole.KeysByName.find(Name);
        Found != Whole.KeysByName.end() &&
        Part.KeysByName.try_emplace(Name, Found->second).second)
      append_range(Keys, Found->second);
  }
  for (uint64_t Key : Keys) {
    const GuidedFunction &Function = Part.Functions[Key] =
        Whole.Functions.at(Key);
    for (const auto &Targets : make_second_range(Function.Targets))
      for (const FunctionName &Target : make_first_range(Targets))
        if (auto Found = Whole.FunctionsAt.find(Target);
            Found != Whole.FunctionsAt.end())
          Part.FunctionsAt.insert(*Found);
  }
  return Part;
}

// One function for each type both writes and reads it, by the kind of stream
// that it is given. The structured bindings are deliberate: if someone adds a
// field and does not transfer it, this file stops compiling.

namespace {

struct Writer {
  raw_ostream &Out;

  void number(uint64_t &Value) { encodeULEB128(Value, Out); }
  void text(std::string &Value) { writeBlob(Value, Out); }
  template <typename T> void list(std::vector<T> &Items) {
    encodeULEB128(Items.size(), Out);
  }
};

struct Reader {
  Cursor In;

  void number(uint64_t &Value) { Value = In.number(); }
  void text(std::string &Value) { Value = In.blob(); }
  template <typename T> void list(std::vector<T> &Items) {
    Items.resize(In.count(/*ItemBytes=*/1));
  }
};

template <typename Stream> struct Transfer {
  Stream &Bytes;

  template <typename... Ts> void all(Ts &...Values) { (one(Values), ...); }

  void one(uint64_t &Value) { Bytes.number(Value); }
  void one(std::string &Value) { Bytes.text(Value); }
  template <typename T> std::enable_if_t<std::is_unsigned_v<T>> one(T &Value) {
    uint64_t Wide = Value;
    one(Wide);
    Value = Wide;
  }
  void one(double &Value) {
    auto Bits = bit_cast<uint64_t>(Value);
    one(Bits);
    Value = bit_cast<double>(Bits);
  }
  template <typename A, typename B> void one(std::pair<A, B> &Pair) {
    all(Pair.first, Pair.second);
  }
  template <typename T> void one(std::vector<T> &Items) {
    Bytes.list(Items);
    for (T &Each : Items)
      one(Each);
  }
  template <typename K, typename V> void one(std::map<K, V> &Map) {
    std::vector<std::pair<K, V>> Items(std::make_move_iterator(Map.begin()),
                                       std::make_move_iterator(Map.end()));
    one(Items);
    Map = {std::make_move_iterator(Items.begin()),
           std::make_move_iterator(Items.end())};
  }
  template <typename V> void one(StringMap<V> &Map) {
    std::map<std::string, V> Sorted;
    for (auto &Entry : Map)
      Sorted.emplace(Entry.first(), Entry.second);
    one(Sorted);
    for (auto &[Key, Value] : Sorted)
      Map[Key] = std::move(Value);
  }
  void one(StringSet<> &Set) {
    std::vector<std::string> Sorted(Set.keys().begin(), Set.keys().end());
    sort(Sorted);
    one(Sorted);
    Set.insert_range(Sorted);
  }

  void one(FunctionName &Value) {
    auto &[Name, Source] = Value;
    all(Name, Source);
  }
  void one(GuidedFunction::Block &Value) {
    auto &[Hash, Count] = Value;
    all(Hash, Count);
  }
  void one(GuidedFunction &Value) {
    auto &[Origin, Blocks, Targets, Recurses] = Value;
    auto &[Key, Name, Source] = Origin;
    all(Key, Name, Source, Blocks, Targets, Recurses);
  }
  void one(GuideTotals::Cutoff &Value) {
    auto &[Share, MinCount, Blocks] = Value;
    all(Share, MinCount, Blocks);
  }
  void one(GuideTotals &Value) {
    auto &[Cutoffs, Sum, Max, MaxInternal, MaxEntry, Blocks, Functions] = Value;
    all(Cutoffs, Sum, Max, MaxInternal, MaxEntry, Blocks, Functions);
  }
};

} // namespace

template <typename Stream>
void GuideParts::transfer(Stream &Bytes, GuideCounts &Guide) {
  auto &[Functions, KeysByName, FunctionsAt, TargetNames, Totals, HotCount,
         Scale, Hash] = Guide;
  Transfer<Stream>{Bytes}.all(Functions, KeysByName, FunctionsAt, TargetNames,
                              Totals, HotCount, Scale, Hash);
}

std::string GuideParts::encode(ArrayRef<StringRef> Symbols) const {
  GuideCounts Part = cut(Symbols);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  Writer Stream{Out};
  transfer(Stream, Part);
  return Bytes;
}

Expected<GuideCounts> GuideParts::decode(StringRef Bytes) {
  GuideCounts Part;
  Reader Stream{Cursor(Bytes)};
  transfer(Stream, Part);
  Stream.In.expectEnd();
  for (const auto &Named : Part.KeysByName)
    for (uint64_t Key : Named.second)
      if (!Part.Functions.count(Key))
        Stream.In.fail("a function is missing");
  if (Stream.In.failed())
    return failure("cannot read the job's part of the guide: " +
                   Stream.In.problem());
  return Part;
}

} // namespace hotweave
