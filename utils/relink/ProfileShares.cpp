#include "utils/relink/ProfileShares.h"
#include "profile/binding/FunctionNames.h"
#include "profile/formats/hwp/Hwp.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

Expected<ModuleKeys> ModuleKeys::ofObject(StringRef Path) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return errorCodeToError(Bytes.getError());
  auto Object = object::ObjectFile::createELFObjectFile(**Bytes);
  if (!Object)
    return Object.takeError();
  ModuleKeys Keys;
  for (object::ELFSymbolRef Symbol : (*Object)->symbols()) {
    Expected<StringRef> Name = Symbol.getName();
    if (!Name)
      return Name.takeError();
    if (Symbol.getELFType() == ELF::STT_FUNC)
      Keys.Functions.emplace_back(stableName(*Name));
    else if (Symbol.getELFType() == ELF::STT_FILE)
      Keys.Files.emplace_back(pathEnd(*Name, 1));
  }
  return Keys;
}

/// Hashes the stored form, so that no field is ever left out.
static uint64_t digestOf(const FunctionProfile &Function) {
  Profile Alone;
  Alone.Functions.push_back(Function);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Alone, Out);
  return xxh3_64bits(Bytes);
}

ProfileShares::ProfileShares(const Profile &Bound) {
  for (const FunctionProfile &Function : Bound.Functions) {
    Share Own{digestOf(Function), Function.ran()};
    ByFunction[Function.Name.Name].add(Own);
    for (const FunctionName &Alias : Function.Aliases)
      ByFunction[Alias.Name].add(Own);
    ByFile[Function.File].add(Own);
  }
}

uint64_t ProfileShares::digestFor(const ModuleKeys &Module) const {
  Share Whole;
  for (const std::string &Function : Module.Functions)
    Whole.add(ByFunction.lookup(Function));
  for (const std::string &File : Module.Files)
    Whole.add(ByFile.lookup(File));
  // A function that never ran matters only as a rival of one that did.
  return Whole.Ran ? Whole.Digest : 0;
}

} // namespace hotweave
