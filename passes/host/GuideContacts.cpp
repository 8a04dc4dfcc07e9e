#include "passes/host/GuideContacts.h"
#include "layout/guide/GuideMatcher.h"
#include "profile/support/Cursor.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Untouched = "hotweave.untouched";

std::string contactsOf(const Module &M) {
  std::string Contacts;
  raw_string_ostream Out(Contacts);
  // A copy of another module's function does not count as having run here. If
  // it is a call's target, its own module and the caller's keep it unique.
  for (const Function &F : M)
    if (!F.isDeclarationForLinker())
      writeBlob(GlobalValue::dropLLVMManglingEscape(F.getName()), Out);
  return Contacts;
}

bool touches(const GuideCounts &Guide, StringRef Contacts) {
  for (Cursor In(Contacts); !In.atEnd();) {
    StringRef Symbol = In.blob();
    if (In.failed() || Guide.isCallTarget(Symbol) ||
        mayMatchGuide(Guide, Symbol))
      return true;
  }
  return false;
}

void setUntouched(Module &M, std::optional<StringRef> Contacts) {
  if (NamedMDNode *Earlier = M.getNamedMetadata(Untouched))
    Earlier->eraseFromParent();
  if (Contacts)
    M.getOrInsertNamedMetadata(Untouched)->addOperand(
        MDNode::get(M.getContext(), MDString::get(M.getContext(), *Contacts)));
}

std::optional<StringRef> contactsIfUntouched(const Module &M) {
  const NamedMDNode *Mark = M.getNamedMetadata(Untouched);
  if (!Mark)
    return std::nullopt;
  return cast<MDString>(Mark->getOperand(0)->getOperand(0))->getString();
}

} // namespace hotweave
