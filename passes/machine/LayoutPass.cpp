#include "passes/machine/LayoutPass.h"
#include "layout/planning/Decision.h"
#include "passes/cache/KeptObject.h"
#include "passes/count/CountWriter.h"
#include "passes/guide/Dispatch.h"
#include "passes/guide/GuidePass.h"
#include "passes/guide/Probes.h"
#include "passes/guide/UniqueAddress.h"
#include "passes/host/ReleaseHeap.h"
#include "passes/machine/Describe.h"
#include "passes/machine/Hazards.h"
#include "passes/machine/NoteWriter.h"
#include "passes/machine/Rearrange.h"
#include "passes/machine/Repairs.h"
#include "passes/machine/SplitParts.h"
#include "profile/SameFunction.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr const char *RemarkSource = "hotweave";

class LayoutPass : public MachineFunctionPass {
public:
  static char ID;

  LayoutPass(const Session &Shared, const LinkCache *Cache)
      : MachineFunctionPass(ID), Shared(Shared), Cache(Cache) {}

  StringRef getPassName() const override { return "Hotweave layout"; }
  bool doInitialization(Module &M) override;
  bool runOnMachineFunction(MachineFunction &MF) override;
  bool doFinalization(Module &M) override;

private:
  void attachWriters(Module &M);
  Expected<Decision> decide(const Function &F, const FunctionFacts &Facts);

  const Session &Shared;
  const LinkCache *Cache;
  const HwpReader *Reader = nullptr;
  /// Owned by the assembly printer. Null if the pipeline prints no code.
  NoteWriter *Notes = nullptr;
  /// Also owned by the printer. Null unless this is a counting build.
  CountWriter *Counting = nullptr;
  std::optional<Decider> ForModule;
  /// Set while the module's object may go into the link's cache.
  std::optional<KeptObject> Kept;
};

char LayoutPass::ID = 0;

} // namespace

/// Finds the assembly printer in the same function pass manager as \p Earlier.
/// Only there does it print each function right after that pass has seen it.
static AsmPrinter *findPrinterAfter(Pass &Earlier) {
  auto &Pipeline =
      static_cast<FPPassManager &>(Earlier.getResolver()->getPMDataManager());
  for (unsigned I = 0; I < Pipeline.getNumContainedPasses(); ++I) {
    // The printer is recognised by name, because each target's has a different
    // pass ID and LLVM may be built without RTTI.
    FunctionPass *Later = Pipeline.getContainedPass(I);
    if (Later->getPassName().ends_with(" Assembly Printer"))
      return static_cast<AsmPrinter *>(Later);
  }
  return nullptr;
}

void LayoutPass::attachWriters(Module &M) {
  LLVMContext &Context = M.getContext();
  AsmPrinter *Printer = findPrinterAfter(*this);
  if (!Printer)
    return reportError(
        Context,
        "cannot find LLVM's assembly printer after the layout pass, "
        "so the output could be neither recorded nor verified; "
        "remove any option that adds a module pass to code generation");
  auto Writer = std::make_unique<NoteWriter>(*Printer);
  Notes = Writer.get();
  Printer->addAsmPrinterHandler(std::move(Writer));
  Printer->addAsmPrinterHandler(std::make_unique<SplitPartWriter>(*Printer));
  Printer->addAsmPrinterHandler(makeUniqueAddressWriter(*Printer));
  if (!Shared.Settings.Counts)
    return;
  // Callers would keep values in the registers that the counters take for dead.
  if (Printer->TM.Options.EnableIPRA)
    return reportError(Context, "a counting build cannot have -enable-ipra");
  auto Counters = std::make_unique<CountWriter>(*Printer, M);
  Counting = Counters.get();
  Printer->addAsmPrinterHandler(std::move(Counters));
}

static ModuleFacts factsOf(const Module &M) {
  ModuleFacts Facts{M.getSourceFileName()};
  for (const GlobalValue &Each : M.global_values())
    Facts.Symbols.push_back(Each.getName().str());
  return Facts;
}

/// Whether the function's section prefix comes from a guide's counts, and not
/// from an attribute in the source.
static bool isSectionGuided(const Function &F) {
  return guideHashOf(*F.getParent()) && !F.hasFnAttribute(Attribute::Hot) &&
         !F.hasFnAttribute(Attribute::Cold);
}

static bool hasGuidedCounts(const Function &F) {
  return guideHashOf(*F.getParent()) && F.getEntryCount() &&
         F.getEntryCount()->getCount();
}

static FunctionFacts factsOf(MachineFunction &MF,
                             std::optional<Outcome> Obstacle) {
  FunctionFacts Facts{MF.getName().str(), describeFunction(MF)};
  takeProbes(MF, Facts.Present);
  Facts.Obstacle = Obstacle;
  if (!Facts.Obstacle)
    Facts.Limits = splitLimits(MF);
  const Function &F = MF.getFunction();
  Facts.HasOwnSection = F.hasSection();
  Facts.IsGuided = hasGuidedCounts(F);
  Facts.IsHotByGuide = isSectionGuided(F) && F.getSectionPrefix() == "hot";
  return Facts;
}

bool LayoutPass::doInitialization(Module &M) {
  Reader = Shared.profile(M.getContext());
  // Under `llc -stop-after`, no code is printed.
  if (!Notes && TargetPassConfig::willCompleteCodeGenPipeline())
    attachWriters(M);
  ModuleFacts Facts = factsOf(M);
  // The cache keeps no counting objects, so they evict none of the baseline's.
  if (Notes && Cache && !Counting)
    Kept.emplace(*Cache, *findPrinterAfter(*this), Facts);
  ForModule.emplace(Reader, Shared.Settings, std::move(Facts));
  releaseHeapAtThreadExit();
  return MachineFunctionPass::doInitialization(M);
}

bool LayoutPass::doFinalization(Module &M) {
  if (Kept)
    if (Error Cause = Kept->offer(M))
      reportError(M.getContext(), toString(std::move(Cause)));
  return false;
}

static Expected<Match> matchEmbedded(const MDString &Bytes,
                                     const FunctionFacts &Facts) {
  auto Embedded = HwpReader::open(MemoryBuffer::getMemBuffer(
      Bytes.getString(), "profile embedded in " + Facts.Symbol,
      /*RequiresNullTerminator=*/false));
  if (!Embedded)
    return Embedded.takeError();
  Expected<Profile> Candidates = (*Embedded)->readAll();
  if (!Candidates)
    return Candidates.takeError();
  return matchByName(Facts.Present, std::move(Candidates->Functions));
}

static Decision shuffle(const FunctionFacts &Facts, uint64_t RandomSeed) {
  if (Facts.Obstacle)
    return {{*Facts.Obstacle}};
  FlowGraph Flow(Facts.Present);
  StableHash Seed;
  Seed.add(RandomSeed).add(stableName(Facts.Symbol));
  // Random counts make favouredTargets() choose at random too.
  StableHash Counts = Seed;
  for (Graph::Edge &Jump : Flow.Edges)
    Jump.Count = Counts.add(Jump.To).value();
  Plan Layout = planAtRandom(Flow, Facts.Limits, Seed.value());
  return {{Outcome::Shuffled}, Layout, favouredTargets(Flow, Layout)};
}

Expected<Decision> LayoutPass::decide(const Function &F,
                                      const FunctionFacts &Facts) {
  const MDNode *Holder = F.getMetadata(EmbeddedProfile);
  const auto *Embedded = Holder && Holder->getNumOperands() == 1
                             ? dyn_cast_or_null<MDString>(Holder->getOperand(0))
                             : nullptr;
  // The cache replays decisions from a profile file, so it cannot check those
  // that come from an embedded profile or a random seed.
  if (Embedded || Shared.Settings.RandomSeed)
    Kept.reset();
  if (Shared.Settings.RandomSeed)
    return shuffle(Facts, *Shared.Settings.RandomSeed);
  if (Reader || !Embedded)
    return ForModule->decide(Facts);
  Expected<Match> Found = matchEmbedded(*Embedded, Facts);
  if (!Found)
    return Found.takeError();
  return decideByMatch(Facts, *Found, Shared.Settings);
}

static void apply(const Decision &Made, MachineFunction &MF) {
  if (Made.Layout)
    rearrange(MF, *Made.Layout, Made.Favoured);
  // With a prefix such as `.text.hot`, a linker script's rule for `.text.NAME`
  // would no longer match the function.
  if (Made.Place == Decision::Text || isSectionGuided(MF.getFunction()))
    MF.getFunction().setMetadata(LLVMContext::MD_section_prefix, nullptr);
  if (Made.Place == Decision::HotText)
    MF.getFunction().setSectionPrefix("hot");
}

static void remark(MachineFunction &MF, Outcome Result) {
  MachineOptimizationRemarkEmitter Emitter(MF, nullptr);
  auto Emit = [&](auto Remark) {
    Remark << DiagnosticInfoOptimizationBase::Argument("Function", MF.getName())
           << ": "
           << DiagnosticInfoOptimizationBase::Argument("Outcome",
                                                       describe(Result));
    Emitter.emit(Remark);
  };
  DiagnosticLocation Location(MF.getFunction().getSubprogram());
  if (tookEffect(Result))
    Emit(MachineOptimizationRemark(RemarkSource, "LaidOut", Location,
                                   &MF.front()));
  else
    Emit(MachineOptimizationRemarkMissed(RemarkSource, "LeftAlone", Location,
                                         &MF.front()));
}

bool LayoutPass::runOnMachineFunction(MachineFunction &MF) {
  Function &F = MF.getFunction();
  if (MF.empty())
    return false;
  std::optional<Outcome> Obstacle = obstacleToLayout(MF);
  // This comes first, so that each copy is recorded and placed on its own.
  if (hasGuidedCounts(F) && !Obstacle && threadDispatches(MF))
    repairAfterMoving(MF);
  FunctionFacts Facts = factsOf(MF, Obstacle);
  Decision Made;
  if (Error Cause = decide(F, Facts).moveInto(Made))
    reportError(F.getContext(), toString(std::move(Cause)));
  if (Kept)
    Kept->add(Facts, Made);
  apply(Made, MF);
  if (Made.Label.ProfileName)
    remark(MF, Made.Label.Result);

  PendingNote Record;
  Record.Marker = Made.Marker;
  FunctionNote &Note = Record.Note;
  Note.Result = Made.Label.Result;
  Note.ProfileName = Made.Label.ProfileName;
  Note.ProfileCounts = Made.Label.ProfileCounts;
  if (Made.Layout)
    Note.Order =
        hashOrder(map_to_vector(MF, [](const MachineBasicBlock &Block) {
          return uint64_t(Block.getBBID()->BaseID);
        }));
  Note.Source = pathEnd(F.getParent()->getSourceFileName(), SourceComponents);
  Note.GuideHash = guideNoteOf(*F.getParent());
  if (Counting)
    Counting->addCounters(
        MF, Facts.Present,
        {/*MayMoveCode=*/!Facts.Obstacle, Shared.Settings.RandomSeed});
  Note.Blocks = std::move(Facts.Present.Blocks);
  Note.Origins = std::move(Facts.Present.Origins);
  if (Notes)
    Notes->setNext(std::move(Record));
  return Made.Layout || Counting || Shared.Settings.Probes;
}

void addLayoutPass(TargetMachine &Machine, TargetPassConfig &Config,
                   const Session &Shared, const LinkCache *Cache) {
  if (!isSupported(Machine.getTargetTriple()))
    return;
  Machine.Options.BBAddrMap = true;
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  initializeBasicBlockSectionsPass(Registry);
  Config.insertPass(
      Registry.getPassInfo(StringRef("bbsections-prepare"))->getTypeInfo(),
      IdentifyingPassPtr(new LayoutPass(Shared, Cache)));
}

} // namespace hotweave
