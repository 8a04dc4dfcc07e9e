// The functions of one binary while counts are being added to them.

#ifndef HOTWEAVE_PROFILE_BINDING_BOUNDPROGRAM_H
#define HOTWEAVE_PROFILE_BINDING_BOUNDPROGRAM_H

#include "profile/binding/BoundFunction.h"
#include "profile/binding/FunctionNames.h"

namespace hotweave {

/// A function is given by its position in the block map.
class BoundProgram {
public:
  BoundProgram(const Binary &File, const BlockMap &Map,
               const Disassembler &Decoder)
      : File(File), Map(Map), Decoder(Decoder), Names(Map),
        Functions(Map.functions().size()), CalleeNames(Functions.size()) {}

  /// Decodes the function when it is first asked for.
  BoundFunction &function(size_t Position);
  const FunctionNames &names() const { return Names; }
  /// The function that starts at \p Address. A library calls its own functions
  /// through its PLT, so a stub stands for the function behind it.
  std::optional<size_t> calleeAt(uint64_t Address) const;
  /// The name is empty for an unknown callee.
  const FunctionName &calleeName(std::optional<size_t> Callee);

  /// Moves the counts into a profile, which is not yet in canonical form.
  Profile finish();

private:
  bool isInOwnSection(uint64_t Address) const;
  void addStaticContext();

  const Binary &File;
  const BlockMap &Map;
  const Disassembler &Decoder;
  FunctionNames Names;
  std::vector<std::unique_ptr<BoundFunction>> Functions;
  std::vector<FunctionName> CalleeNames;
};

} // namespace hotweave

#endif
