#include "passes/guide/UniqueAddress.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral UniqueAddress = "hotweave-unique-address";

void keepTargetsUnique(Module &M, const GuideCounts &Guide) {
  for (Function &F : M) {
    if (F.isDeclaration() ||
        !Guide.isCallTarget(GlobalValue::dropLLVMManglingEscape(F.getName())))
      continue;
    // This is enough for `--icf=safe`, whichever object defines the function.
    F.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    // LLVM's own MergeFunctions keeps apart functions whose attributes differ.
    F.addFnAttr(UniqueAddress, F.getName());
  }
}

namespace {

class UniqueAddressWriter : public AsmPrinterHandler {
public:
  explicit UniqueAddressWriter(AsmPrinter &Printer) : Printer(Printer) {}

  void beginFunction(const MachineFunction *MF) override {
    if (!MF->getFunction().hasFnAttribute(UniqueAddress))
      return;
    // To lld, a relocation with no symbol equals only one of the same object
    // file that has the same addend.
    MCContext &Context = Printer.OutContext;
    MCSymbol *Start = Context.createTempSymbol();
    Printer.OutStreamer->emitLabel(Start);
    Printer.OutStreamer->emitRelocDirective(
        *MCSymbolRefExpr::create(Start, Context), "BFD_RELOC_NONE",
        MCConstantExpr::create(++Marked, Context));
  }
  void endFunction(const MachineFunction *) override {}
  void endModule() override {}

private:
  AsmPrinter &Printer;
  int64_t Marked = 0;
};

} // namespace

std::unique_ptr<AsmPrinterHandler>
makeUniqueAddressWriter(AsmPrinter &Printer) {
  return std::make_unique<UniqueAddressWriter>(Printer);
}

} // namespace hotweave
