// A section for data about one function.

#ifndef HOTWEAVE_PASSES_HOST_LINKEDSECTION_H
#define HOTWEAVE_PASSES_HOST_LINKEDSECTION_H

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCSymbolELF.h"

namespace hotweave {

/// The section is linked to that of \p MF, so that the linker keeps both or
/// drops both.
inline llvm::MCSection *sectionLinkedTo(const llvm::MachineFunction &MF,
                                        llvm::StringRef Name,
                                        unsigned Type = llvm::ELF::SHT_PROGBITS,
                                        unsigned Flags = 0) {
  const auto &Text = *static_cast<const llvm::MCSectionELF *>(MF.getSection());
  Flags |=
      llvm::ELF::SHF_LINK_ORDER | (Text.getGroup() ? llvm::ELF::SHF_GROUP : 0);
  return MF.getContext().getELFSection(
      Name, Type, Flags, 0, Text.getGroup(), Text.isComdat(),
      Text.getUniqueID(),
      static_cast<const llvm::MCSymbolELF *>(Text.getBeginSymbol()));
}

} // namespace hotweave

#endif
