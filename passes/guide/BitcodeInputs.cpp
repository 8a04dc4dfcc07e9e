#include "passes/guide/BitcodeInputs.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hotweave {

static void printValue(const Metadata *Value, raw_ostream &Out) {
  if (const auto *Tuple = dyn_cast_or_null<MDNode>(Value))
    for (const Metadata *Each : Tuple->operands())
      printValue(Each, Out);
  else if (Value)
    Value->print(Out);
}

const std::optional<InputModule::Flags> &InputModule::flagsThatMustAgree() {
  if (ReadFlags)
    return *ReadFlags;
  std::optional<Flags> &Found = ReadFlags.emplace();
  LLVMContext Context;
  auto Lazy = expectedToOptional(File.Mods.front().getLazyModule(
      Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/true));
  if (!Lazy || errorToBool((*Lazy)->materializeMetadata()))
    return Found;
  SmallVector<Module::ModuleFlagEntry> Entries;
  (*Lazy)->getModuleFlagsMetadata(Entries);
  Found.emplace();
  for (const Module::ModuleFlagEntry &Each : Entries)
    if (is_contained({Module::Error, Module::Warning, Module::Override},
                     Each.Behavior)) {
      raw_string_ostream Out((*Found)[Each.Key->getString()]);
      printValue(Each.Val, Out);
    }
  return Found;
}

bool InputModule::canImportFrom(InputModule &Other) {
  const std::optional<Flags> &Own = flagsThatMustAgree();
  const std::optional<Flags> &Foreign = Other.flagsThatMustAgree();
  // A PGO summary would come along, and this module would ignore its guide.
  if (!Own || !Foreign || Foreign->contains("ProfileSummary"))
    return false;
  return Triple(File.TheReader.getTargetTriple())
             .isCompatibleWith(
                 Triple(Other.File.TheReader.getTargetTriple())) &&
         all_of(*Foreign, [&](const auto &Flag) {
           auto Same = Own->find(Flag.first());
           return Same == Own->end() || Same->second == Flag.second;
         });
}

const ModuleSummaryIndex *InputModule::summary() {
  if (Summary)
    return Summary->get();
  Summary =
      expectedToOptional(File.Mods.front().getSummary()).value_or(nullptr);
  if (*Summary)
    for (const auto &Entry : make_second_range(**Summary))
      for (const auto &Each : Entry.getSummaryList())
        if (const auto *Caller = dyn_cast<FunctionSummary>(Each.get()))
          for (const ValueInfo &Callee : make_first_range(Caller->calls()))
            Callees.insert(Callee.getGUID());
  return Summary->get();
}

const FunctionSummary *InputModule::summaryOf(StringRef Symbol) {
  if (!summary())
    return nullptr;
  ValueInfo Defined = summary()->getValueInfo(
      GlobalValue::getGUIDAssumingExternalLinkage(Symbol));
  if (!Defined || Defined.getSummaryList().empty())
    return nullptr;
  return dyn_cast<FunctionSummary>(
      Defined.getSummaryList().front()->getBaseObject());
}

bool InputModule::usuallyImports(StringRef Symbol, InputModule &Other) {
  if (!summary() ||
      !Callees.contains(GlobalValue::getGUIDAssumingExternalLinkage(Symbol)))
    return false;
  const FunctionSummary *Callee = Other.summaryOf(Symbol);
  return Callee && !Callee->fflags().NoInline &&
         Callee->instCount() <= UsualImportLimit;
}

bool InputModule::definesStub(StringRef Symbol) {
  constexpr unsigned MaxInstructions = 4;
  const FunctionSummary *Found = summaryOf(Symbol);
  return Found && Found->fflags().ReadNone && !Found->fflags().NoInline &&
         Found->instCount() <= MaxInstructions;
}

ArrayRef<StringRef> BitcodeInputs::stubsOf(const InputModule &User) const {
  auto [Known, IsNew] = Stubs.try_emplace(&User);
  if (IsNew)
    for (const irsymtab::Symbol &Named : User.symbols())
      for (const Definition &Each : Functions.named(Named.getName()))
        if (!Each.IsWeak && Each.Home->definesStub(Each.Symbol))
          Known->second.push_back(Each.Symbol);
  return Known->second;
}

void BitcodeInputs::addFile(MemoryBufferRef Bytes) {
  file_magic Kind = identify_magic(Bytes.getBuffer());
  if (Kind != file_magic::bitcode &&
      !(Kind == file_magic::elf_relocatable && UsesFatObjects))
    return;
  // This finds the bitcode inside a fat object too.
  auto File = expectedToOptional(object::readIRSymtab(Bytes));
  if (!File)
    return;
  InputModule &Added = Modules.emplace_back(std::move(*File));
  for (const irsymtab::Symbol &Each : Added.symbols())
    if (Each.isExecutable() && !Each.isUndefined())
      Functions.add(Each.getName(),
                    {&Added, Each.getIRName(), Each.isWeak(),
                     Each.isWeak() && Each.getComdatIndex() >= 0,
                     Each.isGlobal() && Each.getVisibility() ==
                                            GlobalValue::DefaultVisibility});
}

BitcodeInputs::BitcodeInputs(const Words &Command)
    : UsesFatObjects(optionName(lastOption(
                         Command, {"fat-lto-objects", "no-fat-lto-objects"})) ==
                     "fat-lto-objects"),
      Files(Command) {
  for (const LinkedFile &Each : Files.files())
    addFile(Each.Bytes);
}

} // namespace hotweave
