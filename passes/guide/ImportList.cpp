#include "passes/guide/ImportList.h"
#include "layout/guide/Imports.h"
#include "passes/guide/BitcodeInputs.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

using Definition = BitcodeInputs::Definition;

/// Once Rust's hashes have changed, a recorded name may stand for any instance
/// of a generic function. Up to this many are all taken to be it.
static constexpr size_t MaxLookalikes = 8;
/// LLVM passes over a name that another module holds an inline copy of, which
/// the symbol tables do not show. So each module is named several times.
static constexpr size_t NamesPerModule = 4;

/// The modules that now define \p Recorded.
static SmallVector<InputModule *> homesOf(const FunctionProfile &Recorded,
                                          const BitcodeInputs &Inputs) {
  StringRef Name = Recorded.Name.Name;
  StringRef Source =
      Recorded.Name.Source.empty() ? Recorded.File : Recorded.Name.Source;
  SmallVector<InputModule *> Homes;
  std::optional<unsigned> BestFit;
  for (const Definition &Each : Inputs.functions().candidates(Name)) {
    std::optional<unsigned> Fit = sourceFit(Name, Source, Each.Home->source());
    if (Fit > BestFit) {
      BestFit = Fit;
      Homes.clear();
    }
    // The linker keeps the first of several weak definitions.
    if (Fit == BestFit && (Homes.empty() || !Each.IsWeak))
      Homes.push_back(Each.Home);
  }
  if (Homes.size() > MaxLookalikes)
    Homes.clear();
  return Homes;
}

namespace {

/// The list of one module.
class ModuleList {
public:
  ModuleList(InputModule &Importer, const BitcodeInputs &Inputs,
             Preemption &Exports)
      : Importer(Importer), Inputs(Inputs), Functions(Inputs.functions()),
        Exports(Exports) {
    for (const irsymtab::Symbol &Each : Importer.symbols())
      if (Each.isUndefined())
        Used.insert(Each.getIRName());
      else if (Each.isExecutable() && Roots.size() < NamesPerModule &&
               Functions.named(Each.getName()).size() == 1 &&
               json::isUTF8(Each.getIRName()))
        Roots.push_back(Each.getIRName());
    // Whether such a function is inlined decides which definition runs, so the
    // ones that would be imported without a guide are imported with one.
    for (StringRef Symbol : Used)
      for (const Definition &Each : Functions.named(Symbol))
        if (isReplaceable(Each))
          add(Each.Symbol);
    addStubsOf(Importer);
  }

  void addRecorded(StringRef Name) {
    ArrayRef<Definition> Candidates = Functions.candidates(Name);
    bool IsClear =
        !Functions.named(Name).empty() || Candidates.size() <= MaxLookalikes;
    for (const Definition &Each : Candidates)
      if (IsClear || Used.count(Each.Symbol)) {
        add(Each.Symbol);
        addStubsOf(*Each.Home);
      }
  }

  void writeTo(json::Object &Lists) const {
    for (StringRef Root : Roots)
      Lists[Root] = json::Array(Imports);
  }

private:
  /// A call that the recorded build dropped left no probe to show its callee.
  void addStubsOf(const InputModule &User) {
    for (StringRef Symbol : Inputs.stubsOf(User))
      add(Symbol);
  }

  bool isReplaceable(const Definition &Each) const {
    return Each.IsExportable && !Each.IsOdr && Exports.appliesTo(Each.Symbol);
  }

  bool isSafe(const Definition &Each) const {
    return Each.Home == &Importer ||
           (!isReplaceable(Each) && Importer.canImportFrom(*Each.Home)) ||
           Importer.usuallyImports(Each.Symbol, *Each.Home);
  }

  /// LLVM may pick any definition of the name, so all of them must be safe.
  void add(StringRef Symbol) {
    if (!Considered.insert(Symbol).second || !json::isUTF8(Symbol))
      return;
    ArrayRef<Definition> All =
        Functions.named(GlobalValue::dropLLVMManglingEscape(Symbol));
    if (!all_of(All, [&](const Definition &Each) { return isSafe(Each); }))
      return;
    Imports.insert(Symbol);
    if (all_of(All, [](const Definition &Each) { return Each.IsOdr; }))
      Exports.addOdrImport(Symbol);
  }

  InputModule &Importer;
  const BitcodeInputs &Inputs;
  const NameIndex<Definition> &Functions;
  Preemption &Exports;
  SmallVector<StringRef> Roots;
  std::set<StringRef> Used, Considered, Imports;
};

} // namespace

std::string listImports(const Profile &Bound, const GuideCounts &Guide,
                        const Words &Command, Preemption &Exports) {
  BitcodeInputs Inputs(Command);
  MapVector<InputModule *, RecordedModule> Modules;
  // Without origins, what the recorded build inlined is not known and would be
  // lost, so the thin link's own choice is better.
  for (const FunctionProfile &Each : Bound.Functions)
    if (Each.ran() && !Each.Origins.empty())
      for (InputModule *Home : homesOf(Each, Inputs))
        Modules[Home].push_back(&Each);

  std::vector<std::set<StringRef>> Chosen =
      chooseImports(Bound, Guide, to_vector(make_second_range(Modules)));
  json::Object Lists;
  for (auto [Importer, Names] : zip_equal(make_first_range(Modules), Chosen)) {
    ModuleList List(*Importer, Inputs, Exports);
    for (StringRef Name : Names)
      List.addRecorded(Name);
    List.writeTo(Lists);
  }
  std::string Text;
  raw_string_ostream(Text) << json::Value(std::move(Lists));
  return Text;
}

} // namespace hotweave
