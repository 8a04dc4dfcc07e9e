#include "profile/binding/BoundProgram.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace hotweave {

/// Callees this many calls below a sampled function are listed too, since they
/// may be hot without having caught a sample.
static constexpr unsigned UnsampledCalleeDepth = 2;

BoundFunction &BoundProgram::function(size_t Position) {
  std::unique_ptr<BoundFunction> &Slot = Functions[Position];
  if (!Slot) {
    const PlacedFunction &Placed = Map.functions()[Position];
    Slot = std::make_unique<BoundFunction>(Placed, Decoder,
                                           Names.identify(Position));
    if (isInOwnSection(Placed.Address))
      Slot->Counts.Flags |= FunctionProfile::OwnSection;
  }
  return *Slot;
}

bool BoundProgram::isInOwnSection(uint64_t Address) const {
  for (object::SectionRef Section : File.object().sections())
    if (Section.isText() &&
        Address - Section.getAddress() < Section.getSize()) {
      StringRef Name = expectedToOptional(Section.getName()).value_or("");
      return !Name.starts_with(".text") && !Name.starts_with(".ltext");
    }
  return false;
}

std::optional<size_t> BoundProgram::calleeAt(uint64_t Address) const {
  if (std::optional<size_t> Function = Map.find(Address))
    return Map.functions()[*Function].Address == Address ? Function
                                                         : std::nullopt;
  ArrayRef<FunctionSymbol> Stubs = File.symbolsAt(Address);
  if (Stubs.empty() || !Stubs.front().IsPltStub)
    return std::nullopt;
  const FunctionSymbol *Definition = File.findByProfileName(
      StringRef(Stubs.front().ProfileName).rsplit('@').first);
  return Definition ? Map.find(Definition->Address) : std::nullopt;
}

const FunctionName &BoundProgram::calleeName(std::optional<size_t> Callee) {
  static const FunctionName Unknown;
  if (!Callee)
    return Unknown;
  if (CalleeNames[*Callee].Name.empty())
    CalleeNames[*Callee] = Names.namesOf(*Callee).front();
  return CalleeNames[*Callee];
}

/// Keeps the functions that ran, and adds what only the code shows: their call
/// sites, the callees of sampled functions, and functions of the same name that
/// never ran. Without an entry of its own, such a namesake would take the
/// profile of the one that ran.
void BoundProgram::addStaticContext() {
  SetVector<size_t> Kept, Reached;
  for (auto [Position, Function] : enumerate(Functions)) {
    if (Function && Function->Counts.ran())
      Kept.insert(Position);
    if (Function && Function->Counts.sampleCount())
      Reached.insert(Position);
  }

  size_t Visited = 0;
  for (unsigned Depth = 0; Depth < UnsampledCalleeDepth; ++Depth)
    for (size_t End = Reached.size(); Visited < End; ++Visited)
      for (const auto &Site : function(Reached[Visited]).callSites())
        if (auto Callee = Site.Target ? calleeAt(*Site.Target) : std::nullopt)
          Reached.insert(*Callee);
  Kept.insert_range(Reached);

  for (size_t I = 0, End = Kept.size(); I < End; ++I)
    for (const FunctionSymbol &Symbol : Map.functions()[Kept[I]].Symbols)
      for (const FunctionNames::Bearer &Namesake :
           concat<const FunctionNames::Bearer>(
               Names.index().named(Symbol.Name),
               Names.index().lookalikes(Symbol.Name)))
        Kept.insert(Namesake.Function);

  for (size_t Position : Kept)
    for (const DecodedInstruction &Site : function(Position).callSites())
      function(Position).addCall(
          Site.Address,
          calleeName(Site.Target ? calleeAt(*Site.Target) : std::nullopt), 0);
  for (auto [Position, Function] : enumerate(Functions))
    if (!Kept.contains(Position))
      Function.reset();
}

Profile BoundProgram::finish() {
  addStaticContext();
  Profile Bound;
  if (!File.buildId().empty())
    Bound.BuildIds.push_back(File.buildId().str());
  for (std::unique_ptr<BoundFunction> &Function : Functions)
    if (Function)
      Bound.Functions.push_back(std::move(Function->Counts));
  return Bound;
}

} // namespace hotweave
