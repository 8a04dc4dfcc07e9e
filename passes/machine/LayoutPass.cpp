#include "passes/machine/LayoutPass.h"
#include "layout/matching/FunctionMatcher.h"
#include "layout/planning/FunctionOrder.h"
#include "passes/host/ReleaseHeap.h"
#include "passes/ir/GuidePass.h"
#include "passes/ir/Probes.h"
#include "passes/machine/Describe.h"
#include "passes/machine/Hazards.h"
#include "passes/machine/NoteWriter.h"
#include "passes/machine/Rearrange.h"
#include "passes/machine/SplitParts.h"
#include "profile/binding/FunctionNames.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSet.h"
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

  explicit LayoutPass(const Session &Shared)
      : MachineFunctionPass(ID), Shared(Shared) {}

  StringRef getPassName() const override { return "Hotweave layout"; }
  bool doInitialization(Module &M) override;
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  void attachWriters(LLVMContext &Context);
  Expected<Match> matchEmbedded(const Function &F,
                                const FunctionProfile &Present);
  Expected<Match> matchOpened(const Function &F,
                              const FunctionProfile &Present);
  Outcome layOut(MachineFunction &MF, const Match &Found);
  Outcome shuffle(MachineFunction &MF, const FunctionProfile &Present);
  void place(Function &F, const FunctionProfile &Profiled, PendingNote &Record);

  const Session &Shared;
  const HwpReader *Reader = nullptr;
  /// Owned by the assembly printer. Null if the pipeline prints no code.
  NoteWriter *Notes = nullptr;
  /// Found when first needed in a module.
  std::optional<std::vector<FunctionProfile>> Orphans;
};

char LayoutPass::ID = 0;

} // namespace

/// The assembly printer that takes each function in turn after \p Earlier.
static AsmPrinter *findPrinterAfter(Pass &Earlier) {
  auto &Pipeline =
      static_cast<FPPassManager &>(Earlier.getResolver()->getPMDataManager());
  for (unsigned I = 0; I < Pipeline.getNumContainedPasses(); ++I) {
    // Each target's printer has an ID of its own, and LLVM may lack RTTI.
    FunctionPass *Later = Pipeline.getContainedPass(I);
    if (Later->getPassName().ends_with(" Assembly Printer"))
      return static_cast<AsmPrinter *>(Later);
  }
  return nullptr;
}

void LayoutPass::attachWriters(LLVMContext &Context) {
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
}

bool LayoutPass::doInitialization(Module &M) {
  Reader = Shared.profile(M.getContext());
  // Under `llc -stop-after`, no code is printed.
  if (!Notes && TargetPassConfig::willCompleteCodeGenPipeline())
    attachWriters(M.getContext());
  Orphans.reset();
  releaseHeapAtThreadExit();
  return MachineFunctionPass::doInitialization(M);
}

Expected<Match> LayoutPass::matchEmbedded(const Function &F,
                                          const FunctionProfile &Present) {
  const MDNode *Holder = F.getMetadata(EmbeddedProfile);
  const auto *Bytes = Holder && Holder->getNumOperands() == 1
                          ? dyn_cast_or_null<MDString>(Holder->getOperand(0))
                          : nullptr;
  if (!Bytes)
    return Match{Outcome::NoProfileGiven};
  auto Embedded = HwpReader::open(MemoryBuffer::getMemBuffer(
      Bytes->getString(), ("profile embedded in " + F.getName()).str(),
      /*RequiresNullTerminator=*/false));
  if (!Embedded)
    return Embedded.takeError();
  Expected<Profile> Candidates = (*Embedded)->readAll();
  if (!Candidates)
    return Candidates.takeError();
  return matchByName(Present, std::move(Candidates->Functions));
}

Expected<Match> LayoutPass::matchOpened(const Function &F,
                                        const FunctionProfile &Present) {
  const Module &M = *F.getParent();
  auto Candidates =
      findProfiles(*Reader, GlobalValue::dropLLVMManglingEscape(F.getName()),
                   M.getSourceFileName());
  if (!Candidates)
    return Candidates.takeError();
  if (!Candidates->empty())
    return matchByName(Present, std::move(*Candidates));

  if (!Orphans) {
    StringSet<> Names;
    for (const GlobalValue &Each : M.global_values())
      Names.insert(
          stableName(GlobalValue::dropLLVMManglingEscape(Each.getName())));
    if (Error Cause =
            findOrphans(*Reader, M.getSourceFileName(), [&](StringRef Name) {
              return Names.contains(Name);
            }).moveInto(Orphans))
      return Cause;
  }
  return matchRenamed(Present, *Orphans);
}

Outcome LayoutPass::layOut(MachineFunction &MF, const Match &Found) {
  if (!Found.Flow)
    return Found.Result;
  if (std::optional<Outcome> Obstacle = obstacleToLayout(MF))
    return *Obstacle;
  PlanSettings Limits = splitLimits(MF);
  Limits.Split &= Shared.Settings.Split;
  Plan Layout = planLayout(*Found.Flow, Limits);
  if (!Shared.Settings.AlignLoops)
    Layout.Aligned.assign(Layout.Aligned.size(), false);
  rearrange(MF, *Found.Flow, std::move(Layout));
  return Found.Result;
}

Outcome LayoutPass::shuffle(MachineFunction &MF,
                            const FunctionProfile &Present) {
  if (std::optional<Outcome> Obstacle = obstacleToLayout(MF))
    return *Obstacle;
  FlowGraph Flow(Present);
  StableHash Seed;
  Seed.add(*Shared.Settings.RandomSeed).add(stableName(MF.getName()));
  // Random counts exercise the choice between two jumps too.
  StableHash Counts = Seed;
  for (Graph::Edge &Jump : Flow.Edges)
    Jump.Count = Counts.add(Jump.To).value();
  rearrange(MF, Flow, planAtRandom(Flow, splitLimits(MF), Seed.value()));
  return Outcome::Shuffled;
}

/// Lets the linker put \p F among the functions that ran.
void LayoutPass::place(Function &F, const FunctionProfile &Profiled,
                       PendingNote &Record) {
  if (F.hasSection())
    return;
  // lld applies an order file within each output section, so hot functions
  // must join native code in `.text`. Without one, `.text.hot` groups them.
  if (Shared.Settings.HasOrderFile)
    F.setMetadata(LLVMContext::MD_section_prefix, nullptr);
  else
    F.setSectionPrefix("hot");
  if (Reader && !isOrderedBySymbol(Profiled, F.getName()))
    Record.Marker = orderMarker(Profiled.Name);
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
  FunctionProfile Present = describeFunction(MF);
  takeProbes(MF, Present);
  PendingNote Record;
  FunctionNote &Note = Record.Note;

  if (Shared.Settings.RandomSeed) {
    Note.Result = shuffle(MF, Present);
  } else if (Expected<Match> Found =
                 Reader ? matchOpened(F, Present) : matchEmbedded(F, Present)) {
    Note.Result = layOut(MF, *Found);
    if (Found->Profiled) {
      Note.ProfileName = Found->Profiled->Name.hash();
      Note.ProfileCounts = Found->Profiled->countsHash();
      place(F, *Found->Profiled, Record);
      remark(MF, Note.Result);
    }
  } else {
    reportError(F.getContext(), toString(Found.takeError()));
  }

  bool Moved = tookEffect(Note.Result) || Note.Result == Outcome::Shuffled;
  if (Moved)
    Note.Order =
        hashOrder(map_to_vector(MF, [](const MachineBasicBlock &Block) {
          return uint64_t(Block.getBBID()->BaseID);
        }));
  Note.Source = pathEnd(F.getParent()->getSourceFileName(), SourceComponents);
  Note.GuideHash = guideHashOf(*F.getParent());
  Note.Blocks = std::move(Present.Blocks);
  Note.Origins = std::move(Present.Origins);
  if (Notes)
    Notes->setNext(std::move(Record));
  return Moved || Shared.Settings.Probes;
}

void addLayoutPass(TargetMachine &Machine, TargetPassConfig &Config,
                   const Session &Shared) {
  if (!isSupported(Machine.getTargetTriple()))
    return;
  Machine.Options.BBAddrMap = true;
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  initializeBasicBlockSectionsPass(Registry);
  Config.insertPass(
      Registry.getPassInfo(StringRef("bbsections-prepare"))->getTypeInfo(),
      IdentifyingPassPtr(new LayoutPass(Shared)));
}

} // namespace hotweave
